api leave_group key 13 versions 0-5 flexible 4+

request
  group_id             string    is group
  member_id            string    0-2
  members              []member  3+
    member_id          string
    group_instance_id  string    nullable  default null
    reason             string    5+  nullable  default null

response
  throttle_time_ms     int32     1+
  error_code           int16
  members              []member  3+
    member_id          string
    group_instance_id  string    nullable
    error_code         int16
