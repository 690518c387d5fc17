api offset_fetch key 9 versions 1-10 flexible 6+

# Versions 1 to 7 ask about one group, and later ones about many. Both use the same topic structs.
request
  group_id                    string   0-7  is group
  topics                      []topic  0-7  nullable 2-7
    name                      string   0-9  is topic
    topic_id                  uuid     10+  is topic
    partition_indexes         []int32  is partition
  groups                      []group  8+
    group_id                  string   is group
    member_id                 string   9+  nullable  default null
    member_epoch              int32    9+  default -1
    topics                    []topic  nullable
  require_stable              bool     7+

response
  throttle_time_ms            int32    3+
  topics                      []topic  0-7
    name                      string   0-9
    topic_id                  uuid     10+
    partitions                []partition
      partition_index         int32
      committed_offset        int64
      committed_leader_epoch  int32    5+  default -1
      metadata                string   nullable
      error_code              int16
  error_code                  int16    2-7
  groups                      []group  8+
    group_id                  string
    topics                    []topic
    error_code                int16
