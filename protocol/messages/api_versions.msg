api api_versions key 18 versions 0-5 flexible 3+

request
  client_software_name      string  3+
  client_software_version   string  3+
  cluster_id                string  5+  nullable  default null
  node_id                   int32   5+  default -1

response
  error_code                int16
  api_keys                  []api
    api_key                 int16
    min_version             int16
    max_version             int16
  throttle_time_ms          int32   1+
  supported_features        []supported  3+  tag 0
    name                    string  3+
    min_version             int16   3+
    max_version             int16   3+
  finalized_features_epoch  int64   3+  tag 1  default -1
  finalized_features        []finalized  3+  tag 2
    name                    string  3+
    max_version_level       int16   3+
    min_version_level       int16   3+
  zk_migration_ready        bool    3+  tag 3
