# Put POSTGRES_PASSWORD=... in deploy/.env, then, in this folder:
#   docker compose up -d && docker compose logs -f server    prints the first admin's link
name: experience-base

services:
  server:
    build: {context: .., dockerfile: deploy/Dockerfile}
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ["127.0.0.1:8000:8000"]
    environment:
      DATABASE_URL: postgres://experience@database/experience
      # The password is kept out of the URL, so that it may hold any character.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
      EXPERIENCE_URL: ${EXPERIENCE_URL:-http://localhost:8000}
    # Any other setting goes in the same file.
    env_file: [{path: .env, required: false}]
    volumes: ["data:/data"]
    depends_on:
      database: {condition: service_healthy}

  database:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: experience
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in deploy/.env}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      # The check uses TCP, because that port opens only after the first set-up has finished.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, experience]
      interval: 5s
      retries: 24

volumes:
  data:
  database:
