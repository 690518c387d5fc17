api alter_configs key 33 versions 0-2 flexible 2+

request
  resources             []resource
    resource_type       int8
    resource_name       string
    configs             []config
      name              string
      value             string  nullable  is secret
  validate_only         bool

response
  throttle_time_ms      int32
  responses             []result
    error_code          int16
    error_message       string  nullable
    resource_type       int8
    resource_name       string
