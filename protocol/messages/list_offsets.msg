api list_offsets key 2 versions 1-11 flexible 6+

request
  replica_id                int32
  isolation_level           int8    2+
  topics                    []topic
    name                    string  is topic
    partitions              []partition
      partition_index       int32   is partition
      current_leader_epoch  int32   4+  default -1
      timestamp             int64
  timeout_ms                int32   10+

response
  throttle_time_ms          int32   2+
  topics                    []topic
    name                    string
    partitions              []partition
      partition_index       int32
      error_code            int16
      timestamp             int64   default -1
      offset                int64   default -1
      leader_epoch          int32   4+  default -1
