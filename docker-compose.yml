# Two servers behind a proxy, PostgreSQL, a simulated director and an agent. See docs/guides/operating.md.
name: rackweave

x-rackweave: &rackweave
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: rackweave
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
    volumes: ["database:/var/lib/postgresql/data"]
    networks: [back]
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rackweave]
      interval: 5s
      retries: 12

  replica-1: &replica
    <<: *rackweave
    restart: unless-stopped
    command: [rackweave, serve, --host, 0.0.0.0, --port, "8700"]
    environment:
      RACKWEAVE_DATABASE_URL: postgresql://rackweave@postgres:5432/rackweave
      # Apart from the URL, so that no character in it needs escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      RACKWEAVE_ADMIN_TOKEN: ${RACKWEAVE_ADMIN_TOKEN:?set RACKWEAVE_ADMIN_TOKEN in .env}
      # The proxy's address is Docker's choice, and callers have no other way into `back`.
      RACKWEAVE_TRUSTED_PROXIES: 0.0.0.0/0
      RACKWEAVE_SECRET_KEY: ${RACKWEAVE_SECRET_KEY:-} # For notification routes that have secrets.
      RACKWEAVE_DRAIN_SECONDS: "4" # The proxy needs three failed checks, a second apart.
    volumes: ["job-files:/var/lib/rackweave/job-files"] # Both servers need all of them.
    networks: [back]
    stop_grace_period: 35s # To drain, to end requests, and to leave each fabric at a safe point.
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8700/readyz')"]
      interval: 5s
      retries: 12

  replica-2: *replica

  proxy:
    image: haproxy:2.6-alpine
    restart: unless-stopped
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    command: [haproxy, -db, -f, /usr/local/etc/haproxy/haproxy.cfg]
    stop_signal: SIGTERM # The image's own signal would wait for every open stream.
    environment:
      LISTEN: 0.0.0.0:8700
      REPLICA_1: replica-1:8700
      REPLICA_2: replica-2:8700
    volumes: ["./deploy/haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro"]
    networks: [front, back]
    ports: ["127.0.0.1:8700:8700"]
    depends_on:
      replica-1: {condition: service_healthy}
      replica-2: {condition: service_healthy}
    healthcheck:
      test: [CMD, busybox, wget, -q, -O, /dev/null, "http://127.0.0.1:8700/readyz"]
      interval: 5s
      retries: 12

  # It keeps its wiring in memory: a restart of it is a fabric that has lost everything.
  director:
    <<: *rackweave
    restart: unless-stopped
    command: >-
      rackweave simulate --host 0.0.0.0 --port 8080 --topology orange-pod --set reprogram_seconds=1
      --state /var/lib/rackweave/director.json
    volumes: ["director:/var/lib/rackweave"]
    networks: [back]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8080/simulator/state')"]
      interval: 5s
      retries: 12

  demo-set-up:
    <<: *rackweave
    command: [demo-agent, set-up]
    environment:
      RACKWEAVE_URL: http://proxy:8700
      DIRECTOR_URL: http://director:8080
      RACKWEAVE_TOKEN: ${RACKWEAVE_ADMIN_TOKEN:?set RACKWEAVE_ADMIN_TOKEN in .env}
    volumes: ["demo-agent:/var/lib/rackweave"]
    networks: [front]
    depends_on:
      proxy: {condition: service_healthy}
      director: {condition: service_healthy}

  demo-agent:
    <<: *rackweave
    build:
      context: .
      args: {EXTRAS: "[train]"}
    restart: unless-stopped
    command: [demo-agent, run]
    environment:
      RACKWEAVE_URL: http://proxy:8700
    volumes: ["demo-agent:/var/lib/rackweave:ro"]
    networks: [front]
    shm_size: 1gb # PyTorch's data loaders pass batches through /dev/shm.
    depends_on:
      demo-set-up: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, demo-agent, check]
      interval: 15s

networks:
  front:
  back:

volumes:
  database:
  job-files:
  director:
  demo-agent:
