# kdflow, Temporal and MySQL on one machine. Run docker/write-env.sh first; docs/ops/deployment.md has the rest.

x-service: &service
  restart: unless-stopped
  logging: { driver: local }

x-kdflow: &kdflow
  <<: *service
  # Only `worker` builds it, since several builds of one tag at once can fail.
  image: kdflow:local
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  # Your own group, so that docker/config/.env need not be readable by everyone.
  group_add: ['${CONFIG_GROUP:-1000}']
  volumes: ['./docker/config:/etc/kdflow:ro']
  healthcheck: { disable: true }

x-kdflow-environment: &kdflow-environment
  KDFLOW_CONFIG: /etc/kdflow/${CONFIG_FILE:-kdflow.yaml}
  TEMPORAL_ADDRESS: temporal:7233
  # The stack's own network never leaves this machine.
  MYSQL_URL: mysql://kdflow_worker:${MYSQL_WORKER_PASSWORD:?run docker/write-env.sh}@mysql:3306/kingdee?tls=false
  # For the profile postgres. Its name leaves POSTGRES_URL free for a server of your own.
  STACK_POSTGRES_URL: postgres://kdflow:${POSTGRES_KDFLOW_PASSWORD:?run docker/write-env.sh}@postgres:5432/bi?tls=false

x-temporal-tools: &temporal-tools
  image: ${REGISTRY_PREFIX:-}temporalio/admin-tools:1.31.2
  volumes: ['./docker/temporal:/scripts:ro']

services:
  mysql:
    <<: *service
    image: ${REGISTRY_PREFIX:-}library/mysql:8.4.7
    command: --innodb-buffer-pool-size=512M --max-connections=500 --binlog-expire-logs-seconds=259200
    environment:
      MYSQL_ROOT_PASSWORD: ${MYSQL_ROOT_PASSWORD:?run docker/write-env.sh}
      APPLY_PASSWORD: ${MYSQL_APPLY_PASSWORD:?run docker/write-env.sh}
      WORKER_PASSWORD: ${MYSQL_WORKER_PASSWORD:?run docker/write-env.sh}
      TEMPORAL_PASSWORD: ${MYSQL_TEMPORAL_PASSWORD:?run docker/write-env.sh}
    ports: ['127.0.0.1:${MYSQL_PORT:-3306}:3306']
    volumes:
      - mysql:/var/lib/mysql
      - ./docker/mysql-accounts.sh:/docker-entrypoint-initdb.d/accounts.sh:ro
    healthcheck:
      # A login that needs the accounts script's last grant. A ping would pass with no accounts at all.
      test:
        [
          CMD-SHELL,
          'MYSQL_PWD="$$WORKER_PASSWORD" mysql --host=127.0.0.1 --user=kdflow_worker --execute="DO 0" kingdee',
        ]
      interval: 5s
      start_period: 3m

  temporal-schema:
    <<: *temporal-tools
    entrypoint: [sh, /scripts/schema.sh]
    environment:
      SQL_PASSWORD: ${MYSQL_TEMPORAL_PASSWORD}
    depends_on:
      mysql: { condition: service_healthy }

  temporal:
    <<: *service
    image: ${REGISTRY_PREFIX:-}temporalio/server:1.31.2
    environment:
      DB: mysql8
      DB_PORT: '3306'
      MYSQL_SEEDS: mysql
      MYSQL_USER: temporal
      MYSQL_PWD: ${MYSQL_TEMPORAL_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /etc/temporal/dynamic-config.yaml
    volumes: ['./docker/temporal/dynamic-config.yaml:/etc/temporal/dynamic-config.yaml:ro']
    ports: ['127.0.0.1:${TEMPORAL_PORT:-7233}:7233']
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, '7233']
      interval: 5s
      start_period: 2m
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    entrypoint: [sh, /scripts/namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: { condition: service_healthy }

  temporal-ui:
    <<: *service
    image: ${REGISTRY_PREFIX:-}temporalio/ui:2.49.1
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # The UI is served over plain HTTP, where some browsers drop a secure cookie.
      TEMPORAL_CSRF_COOKIE_INSECURE: 'true'
    ports: ['127.0.0.1:${TEMPORAL_UI_PORT:-8233}:8080']
    depends_on:
      temporal: { condition: service_healthy }

  apply:
    <<: *kdflow
    command: apply
    restart: 'no'
    environment:
      <<: *kdflow-environment
      MYSQL_URL: mysql://kdflow_apply:${MYSQL_APPLY_PASSWORD}@mysql:3306/kingdee?tls=false
    depends_on:
      temporal-namespace: { condition: service_completed_successfully }

  worker:
    <<: *kdflow
    build:
      context: .
      args: { REGISTRY_PREFIX: '${REGISTRY_PREFIX:-}' }
    environment: *kdflow-environment
    # The image's own check.
    healthcheck: { interval: 30s }
    stop_grace_period: 30s
    depends_on:
      apply: { condition: service_completed_successfully }

  # Its user is admin. Those under console.users in the config can log in too.
  console:
    <<: *kdflow
    # Clear text is safe while its port is published on 127.0.0.1 only.
    command:
      - console
      - --listen=0.0.0.0:8234
      - --allow-cleartext
      - --temporal-ui=http://127.0.0.1:${TEMPORAL_UI_PORT:-8233}
    environment:
      <<: *kdflow-environment
      KDFLOW_CONSOLE_PASSWORD: ${CONSOLE_PASSWORD:?run docker/write-env.sh}
    ports: ['127.0.0.1:${CONSOLE_PORT:-8234}:8234']
    healthcheck:
      # It ends once the console answers or hangs up, as it does under console.tls.
      test: [CMD, node, --eval, "net.connect(8234, '127.0.0.1').end('GET /login HTTP/1.0\\r\\n\\r\\n').resume()"]
      interval: 30s
    depends_on:
      apply: { condition: service_completed_successfully }

  galaxy-simulator:
    <<: *kdflow
    profiles: [simulators]
    entrypoint: [node, /app/dist/sandbox/galaxy/serve.js]
    command: ['{"host": "0.0.0.0", "port": 8080, "churnEveryMs": 2000, "transfers": 5000}']

  cosmic-simulator:
    <<: *kdflow
    profiles: [simulators]
    entrypoint: [node, /app/dist/sandbox/cosmic/serve.js]
    command: ['{"host": "0.0.0.0", "port": 8081, "users": 150}']

  simulated-backfill:
    <<: *kdflow
    profiles: [simulators]
    restart: 'no'
    entrypoint: [sh, -ec, 'for name in users transfer-out transfer-in; do kdflow backfill $$name; done; kdflow status']
    environment:
      <<: *kdflow-environment
      KDFLOW_CONFIG: /etc/kdflow/simulators.yaml
    depends_on: [worker, galaxy-simulator, cosmic-simulator]

  # For copies. It is up long before `apply`, which waits for Temporal.
  postgres:
    <<: *service
    profiles: [postgres]
    image: ${REGISTRY_PREFIX:-}library/postgres:17.6
    shm_size: 256m
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_ROOT_PASSWORD:?run docker/write-env.sh}
      KDFLOW_PASSWORD: ${POSTGRES_KDFLOW_PASSWORD}
    ports: ['127.0.0.1:${POSTGRES_PORT:-5432}:5432']
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./docker/postgres-account.sh:/docker-entrypoint-initdb.d/account.sh:ro
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=kdflow, --dbname=bi]
      interval: 5s
      start_period: 1m

  # The Developer edition, for trying a write-back. Starting it accepts Microsoft's licence. x86_64 only.
  sqlserver:
    <<: *service
    profiles: [sqlserver]
    image: ${MSSQL_REGISTRY_PREFIX:-mcr.microsoft.com/}mssql/server:2022-CU26-ubuntu-22.04
    platform: linux/amd64
    environment:
      ACCEPT_EULA: 'Y'
      MSSQL_PID: Developer
      MSSQL_SA_PASSWORD: ${MSSQL_SA_PASSWORD:?run docker/write-env.sh}
    ports: ['127.0.0.1:${MSSQL_PORT:-1433}:1433']
    volumes: ['sqlserver:/var/opt/mssql']

volumes:
  mysql:
  postgres:
  sqlserver:
