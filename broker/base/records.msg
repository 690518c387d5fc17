# The journal record of time_skips.c.

message time_skip_key flexible 0+
  unused                int8

message time_skip_record flexible 0+
  skipped_ms            int64
  retention_skipped_ms  int64
