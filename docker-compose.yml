# echo "GEOSTORE_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose up --detach --scale worker=2
# docker compose run --rm geostore geocode FILE
name: geostore

x-geostore: &geostore
  build: .
  init: true
  environment: &servers
    GEOSTORE_DATABASE_URL: postgresql://geostore:${GEOSTORE_PASSWORD:-}@postgres/geostore
    GEOSTORE_REDIS_URL: redis://:${GEOSTORE_PASSWORD:-}@redis
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: imresamu/postgis:18-3.6.1-trixie  # postgis/postgis, built for ARM as well as for amd64
    command: >
      postgres -c shared_buffers=512MB -c work_mem=64MB -c max_wal_size=2GB -c jit=off -c random_page_cost=1.1
      -c search_path=public
    environment:
      POSTGRES_USER: geostore
      POSTGRES_PASSWORD: ${GEOSTORE_PASSWORD:?put a random password of letters and digits in .env, as the top of docker-compose.yml shows}
    ports: ["127.0.0.1:${GEOSTORE_POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 512mb
    healthcheck:
      # Over TCP, because the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=geostore]
      interval: 2s
      retries: 60
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    command: [redis-server, --save, "", --requirepass, "${GEOSTORE_PASSWORD:-}"]
    environment:
      REDISCLI_AUTH: ${GEOSTORE_PASSWORD:-}
    ports: ["127.0.0.1:${GEOSTORE_REDIS_PORT:-6379}:6379"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 60
    restart: unless-stopped

  migrate:
    <<: *geostore
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    <<: *geostore
    command: [worker]
    environment:
      <<: *servers
      GEOSTORE_WORKERS: ${GEOSTORE_WORKERS:-2}
    restart: unless-stopped

  web:
    <<: *geostore
    command: [serve, --host, 0.0.0.0]
    environment:
      <<: *servers
      GEOSTORE_TOKEN: ${GEOSTORE_TOKEN:-}  # `serve` refuses this address without one
    ports: ["127.0.0.1:${GEOSTORE_WEB_PORT:-8000}:8000"]
    profiles: [web]

  geostore:
    <<: *geostore
    command: [status]
    profiles: [command]
    volumes: [".:/data"]

volumes:
  postgres:
