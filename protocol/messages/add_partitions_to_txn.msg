# Clients send versions 0 to 3. Brokers send the later ones to each other.
api add_partitions_to_txn key 24 versions 0-5 flexible 3+

request
  transactions                   []transaction  4+
    transactional_id             string
    producer_id                  int64
    producer_epoch               int16
    verify_only                  bool
    topics                       []topic
      name                       string   is topic
      partitions                 []int32  is partition
  v3_and_below_transactional_id  string   0-3
  v3_and_below_producer_id       int64    0-3
  v3_and_below_producer_epoch    int16    0-3
  v3_and_below_topics            []topic  0-3

response
  throttle_time_ms               int32
  error_code                     int16          4+
  results_by_transaction         []transaction  4+
    transactional_id             string
    topic_results                []topic
      name                       string
      results_by_partition       []partition
        partition_index          int32
        partition_error_code     int16
  results_by_topic_v3_and_below  []topic        0-3
