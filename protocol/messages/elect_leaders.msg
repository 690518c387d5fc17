api elect_leaders key 43 versions 0-2 flexible 2+

request
  election_type             int8     1+
  topic_partitions          []topic  nullable
    topic                   string   is topic
    partitions              []int32  is partition
  timeout_ms                int32    default 60000

response
  throttle_time_ms          int32
  error_code                int16    1+
  replica_election_results  []topic
    topic                   string
    partition_result        []partition
      partition_id          int32
      error_code            int16
      error_message         string   nullable
