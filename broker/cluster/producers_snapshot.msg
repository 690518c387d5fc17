# A partition's producer state, as kept in its checkpoints. See producers.h.
message producers_snapshot flexible 0+
  producers              []producer  # The idle ones, then the open ones, each list in its order.
    id                   int64
    epoch                int16
    coordinator_epoch    int32
    last_timestamp       int64
    open_offset          int64
    active_ms            int64
    batches              []batch
      base_offset        int64
      max_timestamp      int64
      base_sequence      int32
      last_offset_delta  int32
  unsettled              []txn
    producer_id          int64
    first_offset         int64
    marker_offset        int64
  aborted                []txn
