# The price tracker as a fleet. docs/fleet.md says how to run it.
name: scrapewatch

x-tracker: &tracker
  build: .
  restart: unless-stopped
  stop_grace_period: 40s
  depends_on:
    database:
      condition: service_healthy
  environment:
    SCRAPEWATCH_DATABASE_URL: postgresql://scrapewatch@database/scrapewatch
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
    SCRAPEWATCH_SMTP_URL: ${SCRAPEWATCH_SMTP_URL:-}
    SCRAPEWATCH_PUBLIC_URL: ${SCRAPEWATCH_PUBLIC_URL:-http://127.0.0.1:8080}
    FORWARDED_ALLOW_IPS: ${FORWARDED_ALLOW_IPS:-127.0.0.1}
  volumes:
    # The folder that holds tracker.toml and scrapewatch.toml, if you have them.
    - ${SCRAPEWATCH_SETTINGS:-./settings}:/project:ro

services:
  database:
    image: postgres:15-bookworm
    restart: unless-stopped
    command: [postgres, -c, max_connections=200, -c, shared_buffers=1GB, -c, max_wal_size=4GB]
    shm_size: 256mb
    environment:
      POSTGRES_USER: scrapewatch
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that initialises a new volume listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=scrapewatch]
      interval: 2s
      retries: 30

  web:
    <<: *tracker
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8080:8080
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/health')"]
      start_period: 30s

  worker:
    <<: *tracker
    command: [worker]
    deploy:
      replicas: 3

volumes:
  database:
