api create_topics key 19 versions 2-7 flexible 5+

request
  topics                     []topic
    name                     string   is topic
    num_partitions           int32
    replication_factor       int16
    assignments              []assignment
      partition_index        int32
      broker_ids             []int32
    configs                  []config
      name                   string
      value                  string   nullable
  timeout_ms                 int32    default 60000
  validate_only              bool

response
  throttle_time_ms           int32
  topics                     []topic
    name                     string
    topic_id                 uuid     7+
    error_code               int16
    error_message            string   nullable
    topic_config_error_code  int16    5+  tag 0
    num_partitions           int32    5+  default -1
    replication_factor       int16    5+  default -1
    configs                  []config 5+  nullable
      name                   string
      value                  string   nullable
      read_only              bool
      config_source          int8     default -1
      is_sensitive           bool
