# A record batch opened up, as JSON shows it and as scenarios build it. It is never sent this way.
# When building, -2 stands for the value that a correct producer would write.

message batch_view
  base_offset        int64
  leader_epoch       int32   default -1
  magic              int8    default 2
  codec              string             # A name or a number. "xerial" builds Java's snappy stream.
  log_append_time    bool
  transactional      bool
  control            bool
  producer_id        int64   default -1
  producer_epoch     int16   default -1
  base_sequence      int32   default -1
  record_count       int32   default -2
  last_offset_delta  int32   default -2
  base_timestamp     int64   default -2
  max_timestamp      int64   default -2
  length             int32   default -2
  bad_crc            bool
  marker             string  nullable  default null  # "commit" or "abort". Only shown, not built.
  payload            bytes   nullable  default null  # The body as it is, in place of records.
  records            []record
    offset           int64   default -2
    timestamp        int64   default -1
    key              bytes   nullable  default null
    value            bytes   nullable  default null
    headers          []header
      key            bytes
      value          bytes   nullable  default null
