api heartbeat key 12 versions 0-4 flexible 4+

request
  group_id           string  is group
  generation_id      int32
  member_id          string
  group_instance_id  string  3+  nullable  default null

response
  throttle_time_ms   int32   1+
  error_code         int16
