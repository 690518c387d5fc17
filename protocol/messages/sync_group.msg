api sync_group key 14 versions 0-5 flexible 4+

request
  group_id           string  is group
  generation_id      int32
  member_id          string
  group_instance_id  string  3+  nullable  default null
  protocol_type      string  5+  nullable  default null
  protocol_name      string  5+  nullable  default null
  assignments        []assignment
    member_id        string
    assignment       bytes

response
  throttle_time_ms   int32   1+
  error_code         int16
  protocol_type      string  5+  nullable  default null
  protocol_name      string  5+  nullable  default null
  assignment         bytes
