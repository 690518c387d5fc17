api offset_commit key 8 versions 2-10 flexible 8+

request
  group_id                       string  is group
  generation_id_or_member_epoch  int32   default -1
  member_id                      string
  group_instance_id              string  7+   nullable  default null
  retention_time_ms              int64   2-4  default -1
  topics                         []topic
    name                         string  0-9  is topic
    topic_id                     uuid    10+  is topic
    partitions                   []partition
      partition_index            int32   is partition
      committed_offset           int64
      committed_leader_epoch     int32   6+   default -1
      committed_metadata         string  nullable

response
  throttle_time_ms               int32   3+
  topics                         []topic
    name                         string  0-9
    topic_id                     uuid    10+
    partitions                   []partition
      partition_index            int32
      error_code                 int16
