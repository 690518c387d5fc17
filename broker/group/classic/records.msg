message classic_group_key flexible 0+
  group                   string

# A whole group as of its latest finished rebalance.
message classic_group_record flexible 0+
  protocol_type           string  nullable  default null
  protocol                string  nullable  default null
  generation              int32
  leader                  string  nullable  default null
  state_since_ms          int64
  is_stale                bool  # It came from another type, with partitions that nobody holds.
  members                 []member
    member_id             string
    instance_id           string  nullable  default null
    client_id             string
    client_host           string
    session_timeout_ms    int32
    rebalance_timeout_ms  int32
    protocols             []protocol
      name                string
      metadata            bytes
    assignment            bytes

# The restarts of static members since then, numbered from 0, so that each costs one small record.
message classic_restart_key flexible 0+
  group                   string
  number                  int32

message classic_restart_record flexible 0+
  instance_id             string
  member_id               string
  session_timeout_ms      int32
  rebalance_timeout_ms    int32
  metadata                bytes
