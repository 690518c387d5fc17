api list_partition_reassignments key 46 versions 0 flexible 0+

request
  timeout_ms             int32    default 60000
  topics                 []topic  nullable  default null
    name                 string   is topic
    partition_indexes    []int32  is partition

response
  throttle_time_ms       int32
  error_code             int16
  error_message          string   nullable
  topics                 []topic
    name                 string
    partitions           []partition
      partition_index    int32
      replicas           []int32
      adding_replicas    []int32
      removing_replicas  []int32
