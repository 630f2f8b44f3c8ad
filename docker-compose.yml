# cp .env.example .env, choose the three passwords in it, then: docker compose up --build --detach

x-service: &service
  restart: unless-stopped
  logging:
    driver: local  # it rotates, which the default does not

x-checks: &checks
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 30s

x-trueup: &trueup
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  volumes:
    - models:/home/trueup/.cache
    - home:/home/trueup/.trueup
  depends_on:
    redis: {condition: service_healthy}
    migrate: {condition: service_completed_successfully}
  environment:
    TRUEUP_DATABASE_URL: postgresql://trueup@postgres:5432/trueup
    # Apart from the URL, so that it needs no escaping.
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
    TRUEUP_REDIS_URL: redis://redis:6379/0
    TRUEUP_PASSWORD: ${TRUEUP_PASSWORD:?choose one in .env}
    TRUEUP_NOTIFY_URLS: ${TRUEUP_NOTIFY_URLS:-}
    TRUEUP_HEARTBEAT_URL: ${TRUEUP_HEARTBEAT_URL:-}
    TRUEUP_SHOPS: ${TRUEUP_SHOPS:-}
    TRUEUP_PUBLIC_URL: ${TRUEUP_PUBLIC_URL:-}
    TRUEUP_RATES_URL: ${TRUEUP_RATES_URL:-}
    TRUEUP_LOG_FORMAT: ${TRUEUP_LOG_FORMAT:-}
    TRUEUP_ENGINE: ${TRUEUP_ENGINE:-}
    TRUEUP_MODEL: ${TRUEUP_MODEL:-}
    DEEPL_AUTH_KEY: ${DEEPL_AUTH_KEY:-}
    DEEPL_SERVER_URL: ${DEEPL_SERVER_URL:-}
    OPENAI_API_KEY: ${OPENAI_API_KEY:-}
    OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    OPENAI_SERVICE_TIER: ${OPENAI_SERVICE_TIER:-}
    TRUEUP_JUDGE_MODEL: ${TRUEUP_JUDGE_MODEL:-}
    AMAZON_ADS_CLIENT_ID: ${AMAZON_ADS_CLIENT_ID:-}
    AMAZON_ADS_CLIENT_SECRET: ${AMAZON_ADS_CLIENT_SECRET:-}
    AMAZON_ADS_REFRESH_TOKEN: ${AMAZON_ADS_REFRESH_TOKEN:-}
    AMAZON_ADS_CONSENT_DATE: ${AMAZON_ADS_CONSENT_DATE:-}
    AMAZON_ADS_REPORTING: ${AMAZON_ADS_REPORTING:-}
    AMAZON_ADS_API_URL: ${AMAZON_ADS_API_URL:-}
    AMAZON_ADS_TOKEN_URL: ${AMAZON_ADS_TOKEN_URL:-}
    GOOGLE_ADS_CLIENT_ID: ${GOOGLE_ADS_CLIENT_ID:-}
    GOOGLE_ADS_CLIENT_SECRET: ${GOOGLE_ADS_CLIENT_SECRET:-}
    GOOGLE_ADS_REFRESH_TOKEN: ${GOOGLE_ADS_REFRESH_TOKEN:-}
    GOOGLE_ADS_API_URL: ${GOOGLE_ADS_API_URL:-}
    GOOGLE_ADS_TOKEN_URL: ${GOOGLE_ADS_TOKEN_URL:-}
    GOOGLE_ADS_API_VERSION: ${GOOGLE_ADS_API_VERSION:-}
    META_ADS_ACCESS_TOKEN: ${META_ADS_ACCESS_TOKEN:-}
    META_ADS_APP_SECRET: ${META_ADS_APP_SECRET:-}
    META_ADS_API_URL: ${META_ADS_API_URL:-}
    META_ADS_API_VERSION: ${META_ADS_API_VERSION:-}
    TIKTOK_ADS_APP_ID: ${TIKTOK_ADS_APP_ID:-}
    TIKTOK_ADS_APP_SECRET: ${TIKTOK_ADS_APP_SECRET:-}
    TIKTOK_ADS_ACCESS_TOKEN: ${TIKTOK_ADS_ACCESS_TOKEN:-}
    TIKTOK_ADS_API_URL: ${TIKTOK_ADS_API_URL:-}
    MICROSOFT_ADS_CLIENT_ID: ${MICROSOFT_ADS_CLIENT_ID:-}
    MICROSOFT_ADS_CLIENT_SECRET: ${MICROSOFT_ADS_CLIENT_SECRET:-}
    MICROSOFT_ADS_DEVELOPER_TOKEN: ${MICROSOFT_ADS_DEVELOPER_TOKEN:-}
    MICROSOFT_ADS_REFRESH_TOKEN: ${MICROSOFT_ADS_REFRESH_TOKEN:-}
    MICROSOFT_ADS_API_URL: ${MICROSOFT_ADS_API_URL:-}
    MICROSOFT_ADS_TOKEN_URL: ${MICROSOFT_ADS_TOKEN_URL:-}
    SHOPIFY_STORE_URL: ${SHOPIFY_STORE_URL:-}
    SHOPIFY_CLIENT_ID: ${SHOPIFY_CLIENT_ID:-}
    SHOPIFY_CLIENT_SECRET: ${SHOPIFY_CLIENT_SECRET:-}
    SHOPIFY_ACCESS_TOKEN: ${SHOPIFY_ACCESS_TOKEN:-}
    SHOPIFY_METAFIELD_NAMESPACES: ${SHOPIFY_METAFIELD_NAMESPACES:-}
    WOOCOMMERCE_URL: ${WOOCOMMERCE_URL:-}
    WOOCOMMERCE_USER: ${WOOCOMMERCE_USER:-}
    WOOCOMMERCE_APP_PASSWORD: ${WOOCOMMERCE_APP_PASSWORD:-}
    TRANSLATEPRESS_DATABASE_URL: ${TRANSLATEPRESS_DATABASE_URL:-}
    TRUEUP_CATALOG_URL: ${TRUEUP_CATALOG_URL:-}
    TRUEUP_CATALOG_CONFIG: ${TRUEUP_CATALOG_CONFIG:-}

services:
  postgres:
    <<: *service
    image: postgres:17.7-alpine
    environment:
      POSTGRES_USER: trueup
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose one in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *checks
      # Over TCP: the server that sets up a new database listens on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, trueup]

  redis:
    <<: *service
    image: redis:7.4.7-alpine
    # Nothing is saved: the database holds the truth, and lost messages are sent again.
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *checks
      test: [CMD, redis-cli, ping]

  migrate:
    <<: *trueup
    command: [trueup, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  # docker compose up --detach --scale worker=3
  worker:
    <<: *trueup
    command: [dramatiq, actors, --processes, "1", --threads, "8"]
    stop_grace_period: 6m  # a call may take five, and is paid for again if it is cut off
    healthcheck:
      test: [CMD, trueup, doctor, database, redis, workers]
      interval: 1m
      timeout: 30s

  scheduler:
    <<: *trueup
    command: [periodiq, actors]
    healthcheck:
      test: [CMD, trueup, doctor, redis]
      interval: 1m
      timeout: 30s

  page:
    <<: *trueup
    command: [trueup, serve, --host, 0.0.0.0, --port, "8420"]
    ports: ["127.0.0.1:8420:8420"]
    healthcheck:
      <<: *checks
      test:
        - CMD
        - python
        - -c
        - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8420/healthz")

  # Prometheus holds spend totals, and takes the password that guards them only as a bcrypt hash.
  prometheus-login:
    image: httpd:2.4.65-alpine  # for htpasswd
    network_mode: none
    entrypoint:
      - sh
      - -ec
      - |
        login=$$(printf %s "$$TRUEUP_PASSWORD" | htpasswd -niBC 10 admin)
        echo "basic_auth_users: {admin: '$${login#admin:}'}" > /login/web.yml
    environment:
      TRUEUP_PASSWORD: ${TRUEUP_PASSWORD:?choose one in .env}
    volumes:
      - prometheus-login:/login

  prometheus:
    <<: *service
    image: prom/prometheus:v3.13.2
    # Prometheus reads no password from its environment, so it gets a file, in memory.
    entrypoint:
      - sh
      - -ec
      - |
        printf %s "$$TRUEUP_PASSWORD" > /dev/shm/trueup-password
        exec prometheus "$$@"
      - sh
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --web.config.file=/login/web.yml
      - --storage.tsdb.path=/prometheus
    depends_on:
      prometheus-login: {condition: service_completed_successfully}
    environment:
      TRUEUP_PASSWORD: ${TRUEUP_PASSWORD:?choose one in .env}
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./grafana/prometheus:/etc/prometheus:ro
      - prometheus-login:/login:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *checks
      test:
        - CMD-SHELL
        - >-
          wget -q -O /dev/null http://127.0.0.1:9090/-/ready --header
          "Authorization: Basic $$(printf admin:%s "$$TRUEUP_PASSWORD" | base64 | tr -d '\n')"

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    ports: ["127.0.0.1:9093:9093"]
    volumes:
      - ./grafana/alertmanager:/etc/alertmanager:ro
      - alertmanager:/alertmanager
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9093/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:13.4.1
    ports: ["127.0.0.1:3000:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose one in .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/overview.json
      TRUEUP_PASSWORD: ${TRUEUP_PASSWORD:?choose one in .env}  # for Prometheus
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *checks
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  postgres:
  models:
  home:
  prometheus:
  prometheus-login:
  alertmanager:
  grafana:
