message offset_key flexible 0+
  group         string
  topic         string
  partition     int32

# An offset that waits for its transaction to end.
message pending_offset_key flexible 0+
  producer_id   int64
  group         string
  topic         string
  partition     int32

message offset_record flexible 0+
  offset        int64
  leader_epoch  int32
  metadata      string
  commit_ms     int64
  sequence      int64
  expire_ms     int64  tag 0  default -1
