api offset_for_leader_epoch key 23 versions 2-4 flexible 4+

request
  replica_id                int32   3+  default -2
  topics                    []topic
    topic                   string  is topic
    partitions              []partition
      partition             int32   is partition
      current_leader_epoch  int32   default -1
      leader_epoch          int32

response
  throttle_time_ms          int32
  topics                    []topic
    topic                   string
    partitions              []partition
      error_code            int16
      partition             int32
      leader_epoch          int32   default -1
      end_offset            int64   default -1
