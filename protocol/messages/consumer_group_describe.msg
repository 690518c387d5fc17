api consumer_group_describe key 69 versions 0-1 flexible 0+

request
  group_ids                      []string  is group
  include_authorized_operations  bool

response
  throttle_time_ms               int32
  groups                         []group
    error_code                   int16
    error_message                string  nullable  default null
    group_id                     string
    group_state                  string
    group_epoch                  int32
    assignment_epoch             int32
    assignor_name                string
    members                      []member
      member_id                  string
      instance_id                string  nullable  default null
      rack_id                    string  nullable  default null
      member_epoch               int32
      client_id                  string
      client_host                string
      subscribed_topic_names     []string
      subscribed_topic_regex     string  nullable  default null
      assignment                 assignment
        topic_partitions         []topic
          topic_id               uuid
          topic_name             string
          partitions             []int32
      target_assignment          assignment
      member_type                int8  1+  default -1
    authorized_operations        int32  default -2147483648
