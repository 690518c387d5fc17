api list_config_resources key 74 versions 0-1 flexible 0+

request
  resource_types    []int8  1+

response
  throttle_time_ms  int32
  error_code        int16
  config_resources  []resource
    resource_name   string
    resource_type   int8    1+  default 16
