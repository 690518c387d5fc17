# MUSTER_TOKEN=choose-one docker compose -f conf/compose.yaml up
# Other services connect to muster:19092, and programs on this machine to 127.0.0.1:9092.
services:
  muster:
    build:
      context: ..
      dockerfile: conf/Dockerfile
    environment:
      KAFKA_LISTENERS: HOST://:9092,SERVICES://:19092
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,SERVICES://muster:19092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,SERVICES:PLAINTEXT
      # Left empty, muster makes a token and prints it in the ready line.
      KAFKA_CONTROL_TOKEN: ${MUSTER_TOKEN:-}
    ports:
      - 127.0.0.1:9092:9092
      - 127.0.0.1:9192:9192
    volumes:
      - data:/data
volumes:
  data:
