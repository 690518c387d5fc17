api consumer_group_heartbeat key 68 versions 0-1 flexible 0+

request
  group_id                string    is group
  member_id               string
  member_epoch            int32
  instance_id             string    nullable  default null
  rack_id                 string    nullable  default null
  rebalance_timeout_ms    int32     default -1
  subscribed_topic_names  []string  nullable  default null
  subscribed_topic_regex  string    1+  nullable  default null
  server_assignor         string    nullable  default null
  topic_partitions        []topic   nullable  default null
    topic_id              uuid
    partitions            []int32

response
  throttle_time_ms        int32
  error_code              int16
  error_message           string      nullable  default null
  member_id               string      nullable  default null
  member_epoch            int32
  heartbeat_interval_ms   int32
  assignment              assignment  nullable
    topic_partitions      []topic
      topic_id            uuid
      partitions          []int32
