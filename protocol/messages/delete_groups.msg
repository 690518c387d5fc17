api delete_groups key 42 versions 0-3 flexible 2+

request
  groups_names      []string  is group

response
  throttle_time_ms  int32
  results           []result
    group_id        string
    error_code      int16
    error_message   string  3+  nullable  default null
