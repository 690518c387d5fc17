api delete_records key 21 versions 0-2 flexible 2+

request
  topics               []topic
    name               string  is topic
    partitions         []partition
      partition_index  int32   is partition
      offset           int64
  timeout_ms           int32

response
  throttle_time_ms     int32
  topics               []topic
    name               string
    partitions         []partition
      partition_index  int32
      low_watermark    int64
      error_code       int16
