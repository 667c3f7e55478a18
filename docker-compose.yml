# docker compose run --rm --user "$(id -u):$(id -g)" init
# docker compose run --rm looptrader doctor
# docker compose up -d

services:
  looptrader:
    build: .
    restart: unless-stopped
    init: true
    env_file:
      - path: .env
        required: false
    volumes:
      - ./config:/bot/config:ro
      - data:/bot/data
    ports:
      - 127.0.0.1:8787:8787
    healthcheck:
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8787/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
      interval: 1m
      timeout: 10s
      start_period: 1m
    logging:
      driver: json-file
      options:
        max-size: 10m
        max-file: "5"
    stop_grace_period: 20s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  # Writes config/looptrader.yaml and .env into this folder, which is why it is run as you.
  init:
    build: .
    profiles: [setup]
    entrypoint: [looptrader, init]
    network_mode: none
    volumes:
      - .:/bot

volumes:
  data:
