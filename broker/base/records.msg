# The journal records of time_skips.c and aliases.c.

message time_skip_key flexible 0+
  unused                int8

message time_skip_record flexible 0+
  skipped_ms            int64
  retention_skipped_ms  int64

message alias_key flexible 0+
  kind                  int8    # enum id_kind
  id                    string

message alias_record flexible 0+
  alias                 string
