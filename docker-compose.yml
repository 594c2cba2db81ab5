# PostgreSQL, the service, and an agent on a simulated fabric. See docs/operating.md.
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
    healthcheck:
      # Over TCP, because the first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=rackweave]
      interval: 5s
      retries: 12

  service:
    <<: *rackweave
    restart: unless-stopped
    command: [rackweave, serve, --host, 0.0.0.0, --port, "8700"]
    environment:
      RACKWEAVE_DATABASE_URL: postgresql://rackweave@postgres:5432/rackweave
      # Apart from the URL, so that no character in it needs escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD in .env}
      RACKWEAVE_ADMIN_TOKEN: ${RACKWEAVE_ADMIN_TOKEN:?set RACKWEAVE_ADMIN_TOKEN in .env}
    ports: ["127.0.0.1:8700:8700"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8700/readyz')"]
      interval: 5s
      retries: 12

  demo-set-up:
    <<: *rackweave
    command: [demo-agent, set-up]
    environment:
      RACKWEAVE_URL: http://service:8700
      RACKWEAVE_TOKEN: ${RACKWEAVE_ADMIN_TOKEN:?set RACKWEAVE_ADMIN_TOKEN in .env}
    volumes: ["demo-agent:/var/lib/rackweave"]
    depends_on:
      service: {condition: service_healthy}

  demo-agent:
    <<: *rackweave
    build:
      context: .
      args: {EXTRAS: "[train]"}
    restart: unless-stopped
    command: [demo-agent, run]
    environment:
      RACKWEAVE_URL: http://service:8700
    volumes: ["demo-agent:/var/lib/rackweave:ro"]
    shm_size: 1gb # PyTorch's data loaders pass batches through /dev/shm.
    depends_on:
      demo-set-up: {condition: service_completed_successfully}
    healthcheck:
      test: [CMD, demo-agent, check]
      interval: 15s

volumes:
  database:
  demo-agent:
