api sasl_handshake key 17 versions 0-1

request
  mechanism   string

response
  error_code  int16
  mechanisms  []string
