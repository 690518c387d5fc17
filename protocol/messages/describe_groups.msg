api describe_groups key 15 versions 0-6 flexible 5+

request
  groups                         []string  is group
  include_authorized_operations  bool      3+

response
  throttle_time_ms               int32   1+
  groups                         []group
    error_code                   int16
    error_message                string  6+  nullable  default null
    group_id                     string
    group_state                  string
    protocol_type                string
    protocol_data                string
    members                      []member
      member_id                  string
      group_instance_id          string  4+  nullable  default null
      client_id                  string
      client_host                string
      member_metadata            bytes
      member_assignment          bytes
    authorized_operations        int32   3+  default -2147483648
