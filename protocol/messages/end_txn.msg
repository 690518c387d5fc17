api end_txn key 26 versions 0-5 flexible 3+

request
  transactional_id  string
  producer_id       int64
  producer_epoch    int16
  committed         bool

response
  throttle_time_ms  int32
  error_code        int16
  producer_id       int64  5+  default -1
  producer_epoch    int16  5+  default -1
