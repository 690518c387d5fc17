api delete_topics key 20 versions 1-6 flexible 4+

request
  topics            []topic   6+
    name            string    nullable  default null  is topic
    topic_id        uuid      is topic
  topic_names       []string  0-5  is topic
  timeout_ms        int32

response
  throttle_time_ms  int32
  responses         []topic
    name            string    nullable 6+
    topic_id        uuid      6+
    error_code      int16
    error_message   string    5+  nullable  default null
