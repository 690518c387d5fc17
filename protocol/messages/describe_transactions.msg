api describe_transactions key 65 versions 0 flexible 0+

request
  transactional_ids            []string

response
  throttle_time_ms             int32
  transaction_states           []transaction
    error_code                 int16
    transactional_id           string
    transaction_state          string
    transaction_timeout_ms     int32
    transaction_start_time_ms  int64
    producer_id                int64
    producer_epoch             int16
    topics                     []topic
      topic                    string
      partitions               []int32
