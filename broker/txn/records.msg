# The transaction coordinator's journal records. Times are state time.

message producer_ids_key flexible 0+
  unused                int8

message producer_ids_record flexible 0+
  limit                 int64   # No id from here on has been given out.

message txn_key flexible 0+
  transactional_id      string

message txn_record flexible 0+
  producer_id           int64
  producer_epoch        int16
  previous_producer_id  int64   # These two recognise a request sent again after a lost reply.
  previous_epoch        int16
  state                 int8    # enum txn_state
  timeout_ms            int32
  started_ms            int64
  updated_ms            int64

# One for each partition of an open transaction, so that adding one costs the same at any size.
message participant_key flexible 0+
  transactional_id      string
  topic                 string
  partition             int32

message participant_record flexible 0+
  unused                int8

message ending_key flexible 0+
  serial                int64

# A decided transaction whose markers may not all be durable.
message ending_record flexible 0+
  transactional_id      string
  producer_id           int64
  producer_epoch        int16
  commits               bool
  bumps_epoch           bool
  partitions            []partition
    topic               string
    index               int32
    first_offset        int64   # Of the transaction's records there, or -1.
