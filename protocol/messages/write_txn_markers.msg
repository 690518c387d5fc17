api write_txn_markers key 27 versions 1-2 flexible 1+

request
  markers                []marker
    producer_id          int64
    producer_epoch       int16
    transaction_result   bool
    topics               []topic
      name               string   is topic
      partition_indexes  []int32  is partition
    coordinator_epoch    int32
    transaction_version  int8     2+

response
  markers                []marker
    producer_id          int64
    topics               []topic
      name               string
      partitions         []partition
        partition_index  int32
        error_code       int16
