api produce key 0 versions 3-13 flexible 9+

request
  transactional_id               string   nullable  default null
  acks                           int16
  timeout_ms                     int32
  topic_data                     []topic
    name                         string   0-12  is topic
    topic_id                     uuid     13+   is topic
    partition_data               []partition
      index                      int32    is partition
      records                    records  nullable

response
  responses                      []topic
    name                         string   0-12
    topic_id                     uuid     13+
    partition_responses          []partition
      index                      int32
      error_code                 int16
      base_offset                int64
      log_append_time_ms         int64    default -1
      log_start_offset           int64    5+   default -1
      record_errors              []record_error  8+
        batch_index              int32
        batch_index_error_message  string nullable  default null
      error_message              string   8+   nullable  default null
      current_leader             leader   10+  tag 0
        leader_id                int32    default -1
        leader_epoch             int32    default -1
  throttle_time_ms               int32
  node_endpoints                 []node   10+  tag 0
    node_id                      int32
    host                         string
    port                         int32
    rack                         string   nullable  default null
