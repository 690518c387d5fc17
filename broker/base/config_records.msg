# The settings that clients have given to one group, one node or all nodes.

message config_key flexible 0+
  resource_type  int8
  name           string

message config_value flexible 0+
  entries        []entry
    name         string
    value        string
