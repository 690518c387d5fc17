api sasl_authenticate key 36 versions 0-2 flexible 2+

request
  auth_bytes           bytes   is secret

response
  error_code           int16
  error_message        string  nullable
  auth_bytes           bytes   is secret
  session_lifetime_ms  int64   1+
