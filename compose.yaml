# POSTGRES_PASSWORD=... docker compose up --scale worker=2
x-procport: &procport
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgresql://procport:${POSTGRES_PASSWORD:?choose one of letters and digits}@postgres:5432/procport
    REDIS_URL: redis://redis:6379/0
    PROCPORT_URL: ${PROCPORT_URL:-http://localhost:8000}
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_started}

services:
  web:
    <<: *procport
    command: web --host 0.0.0.0
    ports: ["127.0.0.1:8000:8000"]
  worker:
    <<: *procport
    command: worker
    shm_size: 512m
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    environment:
      POSTGRES_USER: procport
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username procport
      interval: 2s
      retries: 30
  redis:
    image: redis:8
    restart: unless-stopped
    command: ["redis-server", "--save", ""]

volumes:
  database:
