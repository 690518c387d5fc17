api join_group key 11 versions 0-9 flexible 6+

request
  group_id              string  is group
  session_timeout_ms    int32
  rebalance_timeout_ms  int32   1+  default -1
  member_id             string
  group_instance_id     string  5+  nullable  default null
  protocol_type         string
  protocols             []protocol
    name                string
    metadata            bytes
  reason                string  8+  nullable  default null

response
  throttle_time_ms      int32   2+
  error_code            int16
  generation_id         int32   default -1
  protocol_type         string  7+  nullable  default null
  protocol_name         string  nullable 7+
  leader                string
  skip_assignment       bool    9+
  member_id             string
  members               []member
    member_id           string
    group_instance_id   string  5+  nullable  default null
    metadata            bytes
