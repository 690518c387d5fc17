api incremental_alter_configs key 44 versions 0-1 flexible 1+

request
  resources             []resource
    resource_type       int8
    resource_name       string
    configs             []config
      name              string
      config_operation  int8
      value             string  nullable  is secret
  validate_only         bool

response
  throttle_time_ms      int32
  responses             []result
    error_code          int16
    error_message       string  nullable
    resource_type       int8
    resource_name       string
