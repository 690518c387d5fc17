api describe_configs key 32 versions 1-4 flexible 4+

request
  resources              []resource
    resource_type        int8
    resource_name        string
    configuration_keys   []string  nullable
  include_synonyms       bool
  include_documentation  bool      3+

response
  throttle_time_ms       int32
  results                []result
    error_code           int16
    error_message        string    nullable
    resource_type        int8
    resource_name        string
    configs              []config
      name               string
      value              string    nullable
      read_only          bool
      config_source      int8      default -1
      is_sensitive       bool
      synonyms           []synonym
        name             string
        value            string    nullable
        source           int8
      config_type        int8      3+
      documentation      string    3+  nullable
