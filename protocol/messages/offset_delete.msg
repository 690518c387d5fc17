api offset_delete key 47 versions 0

request
  group_id             string  is group
  topics               []topic
    name               string  is topic
    partitions         []partition
      partition_index  int32   is partition

response
  error_code           int16
  throttle_time_ms     int32
  topics               []topic
    name               string
    partitions         []partition
      partition_index  int32
      error_code       int16
