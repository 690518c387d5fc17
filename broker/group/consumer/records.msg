message consumer_group_key flexible 0+
  group                 string

message consumer_group_record flexible 0+
  epoch                 int32
  assignment_epoch      int32
  assigned_at_ms        int64     # 0 if the next assignment need not wait.
  topics_hash           int64     # Of the topics that the assignment was made from.

# A member has four records, so that each change rewrites only what it touches. They are keyed by a
# number, the seat, which a static member hands on to its successor.
message consumer_seat_key flexible 0+
  group                 string
  seat                  int64

message consumer_profile flexible 0+
  member_id             string
  instance_id           string    nullable  default null
  rack_id               string    nullable  default null
  client_id             string
  client_host           string
  rebalance_timeout_ms  int32     default -1
  topics                []string  # Sorted and distinct.
  regex                 string
  assignor              string    nullable  default null
  session_timeout_ms    int32     # This and its protocols are for a classic member only.
  protocols             []protocol
    name                string
    metadata            bytes

message consumer_progress flexible 0+
  epoch                 int32
  previous_epoch        int32     default -1
  state                 int8      # enum consumer_state

message consumer_holdings flexible 0+
  assigned              []run
    topic_id            uuid
    first               int32
    count               int32
    epoch               int32
  revoking              []run

message consumer_target flexible 0+
  partitions            []consumer_holdings_run
