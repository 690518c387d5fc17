api describe_topic_partitions key 75 versions 0 flexible 0+

request
  topics                         []topic
    name                         string   is topic
  response_partition_limit       int32    default 2000
  cursor                         cursor   nullable  default null
    topic_name                   string
    partition_index              int32

response
  throttle_time_ms               int32
  topics                         []topic
    error_code                   int16
    name                         string   nullable
    topic_id                     uuid
    is_internal                  bool
    partitions                   []partition
      error_code                 int16
      partition_index            int32
      leader_id                  int32
      leader_epoch               int32    default -1
      replica_nodes              []int32
      isr_nodes                  []int32
      eligible_leader_replicas   []int32  nullable  default null
      last_known_elr             []int32  nullable  default null
      offline_replicas           []int32
    topic_authorized_operations  int32    default -2147483648
  next_cursor                    next     nullable  default null
    topic_name                   string
    partition_index              int32
