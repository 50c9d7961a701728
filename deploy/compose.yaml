# A census on one host; docs/census-fleet.md has the commands.
name: gatepost

x-gatepost: &gatepost
  image: gatepost
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  ulimits:
    nofile: 65536

x-queue: &queue
  GATEPOST_QUEUE: redis://redis
  GATEPOST_QUEUE_PASSWORD: ${QUEUE_PASSWORD:?set it to a password for Redis}

x-health: &health
  test: [CMD, curl, --fail, --silent, http://127.0.0.1:9090/healthz]
  interval: 30s

services:
  redis:
    image: redis:7-bookworm
    # The census file is the truth, so Redis keeps nothing on disk.
    command: [redis-server, --save, "", --requirepass, "${QUEUE_PASSWORD}"]
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep --quiet PONG]
      interval: 2s
    environment:
      REDISCLI_AUTH: ${QUEUE_PASSWORD}
    restart: unless-stopped

  resolver:
    <<: *gatepost
    entrypoint: [unbound, -c, /etc/unbound/census.conf]
    networks:
      default:
        ipv4_address: 172.29.53.53
    restart: unless-stopped

  coordinator:
    <<: *gatepost
    command:
      - census
      - run
      - /list
      - --db=run.db
      - --contact=${CONTACT:?set it to a URL at which site owners can reach you}
      - --metrics=:9090
    environment: *queue
    volumes:
      - census:/census
      - ${LIST:?set it to the path of a list of domains}:/list:ro
    healthcheck: *health
    depends_on:
      redis:
        condition: service_healthy

  worker:
    <<: *gatepost
    command: [census, worker, "--dns=172.29.53.53:5353", "--metrics=:9090"]
    environment: *queue
    healthcheck: *health
    stop_grace_period: 40s
    scale: 2
    depends_on:
      redis:
        condition: service_healthy
      resolver:
        condition: service_started
    restart: unless-stopped

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.53.0/24
          ip_range: 172.29.53.128/25

volumes:
  census:
