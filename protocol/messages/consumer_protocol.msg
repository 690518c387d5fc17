# What classic groups of type "consumer" carry in JoinGroup and SyncGroup, after an int16 version.
# Both have versions 0 to 3.

message consumer_protocol_subscription
  topics               []string
  user_data            bytes    nullable  default null
  owned_partitions     []topic  1+
    topic              string
    partitions         []int32
  generation_id        int32    2+  default -1
  rack_id              string   3+  nullable  default null

message consumer_protocol_assignment
  assigned_partitions  []topic
    topic              string
    partitions         []int32
  user_data            bytes    nullable  default null
