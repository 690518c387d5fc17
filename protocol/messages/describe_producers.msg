api describe_producers key 61 versions 0 flexible 0+

request
  topics                          []topic
    name                          string   is topic
    partition_indexes             []int32  is partition

response
  throttle_time_ms                int32
  topics                          []topic
    name                          string
    partitions                    []partition
      partition_index             int32
      error_code                  int16
      error_message               string   nullable  default null
      active_producers            []producer
        producer_id               int64
        producer_epoch            int32
        last_sequence             int32    default -1
        last_timestamp            int64    default -1
        coordinator_epoch         int32
        current_txn_start_offset  int64    default -1
