# What the cluster keeps in the journal.

message cluster_key flexible 0+
  unused              int8

message cluster_record flexible 0+
  cluster_id          uuid

message topic_key flexible 0+
  topic_id            uuid

message topic_record flexible 0+
  name                string
  replication_factor  int32
  replicas            []int8         # replication_factor node ids for each partition in turn.
  overrides           []override
    name              string
    value             string
  cleared_offsets     []int64  tag 0  # By partition, and 0 for those that it lacks.

message leadership_key flexible 0+
  topic_id            uuid
  partition           int32

# Absent while a partition has had no leader but its first.
message leadership_record flexible 0+
  leader              int32
  leader_epoch        int32
  epochs              []epoch_start  # Oldest first.
    epoch             int32
    start_offset      int64

# Not a journal record: what a record log's checkpoint keeps for its partition.
message contents_state flexible 0+
  compacted_offset    int64
  tombstones_due_ms   int64
  ages                []age
    from_offset       int64
    skipped_ms        int64
  producers           bytes
  transactions_end    int64  tag 0  default -1  # If absent, the checkpoint's own offset.
