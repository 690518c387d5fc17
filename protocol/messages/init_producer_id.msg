api init_producer_id key 22 versions 0-5 flexible 2+

request
  transactional_id        string  nullable
  transaction_timeout_ms  int32
  producer_id             int64   3+  default -1
  producer_epoch          int16   3+  default -1

response
  throttle_time_ms        int32
  error_code              int16
  producer_id             int64   default -1
  producer_epoch          int16
