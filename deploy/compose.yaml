# One server on one machine. Put token.key beside this file, readable by user
# 65532, and name your host and page below:
#
#   docker compose -f deploy/compose.yaml up
services:
  server:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    # Longer than LOCKSTEP_GRACE. Docker's own 10 s would cut the drain.
    stop_grace_period: 630s
    restart: unless-stopped
    read_only: true
    ports:
      - "4433:4433/udp"
      - "4433:4433/tcp"
    environment:
      LOCKSTEP_TCP: "true" # for players whose network blocks UDP
      LOCKSTEP_PUBLIC_ADDRESS: play.example.com
      LOCKSTEP_ORIGIN: https://play.example.com
      LOCKSTEP_GRACE: 10m
      LOCKSTEP_TOKEN_KEY: /run/secrets/token.key
    secrets:
      - token.key
secrets:
  token.key:
    file: token.key
