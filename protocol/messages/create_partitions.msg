api create_partitions key 37 versions 0-3 flexible 2+

request
  topics            []topic
    name            string        is topic
    count           int32
    assignments     []assignment  nullable
      broker_ids    []int32
  timeout_ms        int32
  validate_only     bool

response
  throttle_time_ms  int32
  results           []topic
    name            string
    error_code      int16
    error_message   string        nullable  default null
