api metadata key 3 versions 0-13 flexible 9+

request
  topics                                 []topic  nullable 1+
    topic_id                             uuid     10+  is topic
    name                                 string   nullable 10+  is topic
  allow_auto_topic_creation              bool     4+  default true
  include_cluster_authorized_operations  bool     8-10
  include_topic_authorized_operations    bool     8+

response
  throttle_time_ms                 int32    3+
  brokers                          []broker
    node_id                        int32
    host                           string
    port                           int32
    rack                           string   1+  nullable  default null
  cluster_id                       string   2+  nullable  default null
  controller_id                    int32    1+  default -1
  topics                           []topic
    error_code                     int16
    name                           string   nullable 12+
    topic_id                       uuid     10+
    is_internal                    bool     1+
    partitions                     []partition
      error_code                   int16
      partition_index              int32
      leader_id                    int32
      leader_epoch                 int32    7+  default -1
      replica_nodes                []int32
      isr_nodes                    []int32
      offline_replicas             []int32  5+
    topic_authorized_operations    int32    8+  default -2147483648
  cluster_authorized_operations    int32    8-10  default -2147483648
  error_code                       int16    13+
