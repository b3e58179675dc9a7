# See docs/guides/schedules.md. Variables are read from a file .env in this folder.
# The two passwords default to "change-me", which is no secret. Neither server is published.
name: vqaforge

x-service: &service
  init: true
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local}  # it rotates

x-vqaforge: &vqaforge
  <<: *service
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      EXTRAS: ${VQAFORGE_EXTRAS:-ray}
  cap_drop: [ALL]

x-health: &health
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 3m

x-keys: &keys
  AWS_ACCESS_KEY_ID: vqaforge
  AWS_SECRET_ACCESS_KEY: ${S3_PASSWORD:-change-me}

x-store: &store
  <<: *keys
  AWS_ENDPOINT_URL_S3: http://s3:8333
  AWS_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"
  VQAFORGE_STORE: s3://vqaforge/store

services:
  postgres:
    <<: *service
    image: postgres:15-bookworm
    environment:
      POSTGRES_USER: prefect  # a superuser, so Prefect can create the extension pg_trgm
      POSTGRES_DB: prefect
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-change-me}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=prefect, --dbname=prefect]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1  # the master, volume server and filer ask for no key, so they stay inside the container
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=256
      - -volume.max=0
      - -volume.preStopSeconds=1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment: *keys
    volumes: ["s3:/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  bucket:
    <<: *vqaforge
    restart: "no"
    command:
      - python
      - -c
      - |
        import boto3
        s3 = boto3.client("s3")
        if "vqaforge" not in [bucket["Name"] for bucket in s3.list_buckets()["Buckets"]]:
            s3.create_bucket(Bucket="vqaforge")
    environment: *store
    depends_on:
      s3: {condition: service_healthy}

  prefect:
    <<: *vqaforge
    command: [prefect, server, start, --host, 0.0.0.0, --port, "4200"]
    environment:
      PREFECT_SERVER_DATABASE_DRIVER: postgresql+asyncpg
      PREFECT_SERVER_DATABASE_HOST: postgres
      PREFECT_SERVER_DATABASE_PORT: "5432"
      PREFECT_SERVER_DATABASE_NAME: prefect
      PREFECT_SERVER_DATABASE_USER: prefect
      PREFECT_SERVER_DATABASE_PASSWORD: ${POSTGRES_PASSWORD:-change-me}
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:${PREFECT_PORT:-4200}
      PREFECT_SERVER_UI_API_URL: /api  # relative, since the browser knows the server by another name
      PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT: "false"
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/vqaforge/ui  # it copies the UI, by default into its own package
    ports: ["127.0.0.1:${PREFECT_PORT:-4200}:4200"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:4200/api/ready"]

  scheduler:
    <<: *vqaforge
    command: [vqaforge, schedule, /schedule/schedule.toml]
    environment:
      <<: *store
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_UI_URL: http://127.0.0.1:${PREFECT_PORT:-4200}
      PREFECT_RUNNER_SERVER_ENABLE: "true"  # for the health check
      PREFECT_RUNNER_SERVER_HOST: 127.0.0.1
      PREFECT_RUNNER_SERVER_PORT: "4201"
      # Passed on if they are set.
      OPENAI_API_KEY:
      OPENAI_BASE_URL:
      BRAVE_API_KEY:
    volumes:
      - ./schedule.toml:/schedule/schedule.toml:ro
      - ${VQAFORGE_INPUT:-./input}:/schedule/input:ro
      - work:/data/work
      - models:/data/models
    shm_size: 2gb  # for Ray
    stop_grace_period: 1m
    depends_on:
      prefect: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:4201/health"]

  review:
    <<: *vqaforge
    command:
      - sh
      - -c
      - |
        touch ~/waiting
        echo "Waiting for a release of $$DATASET."
        until vqaforge releases --json | python -c '
        import json, os, sys
        releases = json.loads(sys.stdin.read() or "[]")
        sys.exit(not any(one["latest"] and one["name"] == os.environ["DATASET"] for one in releases))
        '; do sleep 15; done
        rm ~/waiting
        exec vqaforge review "$$DATASET" --host 0.0.0.0 --url http://127.0.0.1:${REVIEW_PORT:-4300}/ ${REVIEW_OPTIONS:-}
    environment:
      <<: *store
      DATASET: ${REVIEW_DATASET:-demo}
    ports: ["127.0.0.1:${REVIEW_PORT:-4300}:4300"]
    volumes: ["work:/data/work"]
    stop_grace_period: 1m
    depends_on:
      bucket: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      # Waiting for the first release is no fault.
      test: [CMD-SHELL, "test -e ~/waiting || curl -fsS --noproxy '*' -o /dev/null http://127.0.0.1:4300/"]

volumes:
  postgres:
  s3:
  work:
  models:
