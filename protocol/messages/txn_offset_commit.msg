api txn_offset_commit key 28 versions 0-6 flexible 3+

request
  transactional_id               string
  group_id                       string  is group
  producer_id                    int64
  producer_epoch                 int16
  generation_id_or_member_epoch  int32   3+  default -1
  member_id                      string  3+
  group_instance_id              string  3+  nullable  default null
  topics                         []topic
    name                         string  0-5  is topic
    topic_id                     uuid    6+   is topic
    partitions                   []partition
      partition_index            int32   is partition
      committed_offset           int64
      committed_leader_epoch     int32   2+  default -1
      committed_metadata         string  nullable

response
  throttle_time_ms               int32
  topics                         []topic
    name                         string  0-5
    topic_id                     uuid    6+
    partitions                   []partition
      partition_index            int32
      error_code                 int16
