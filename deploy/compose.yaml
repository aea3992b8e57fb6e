# Two replicas and Valkey, behind nginx on https://localhost:8443.
# secrets/ beside this file must hold tokens, tls.crt and tls.key: see docs/operations.md.
name: graft

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  environment:
    GRAFT_TOKENS: /run/secrets/tokens
    GRAFT_SHARED_CACHE: redis://valkey:6379
    GRAFT_CLIENT_HEADER: X-Real-IP
  secrets: [tokens]
  networks: [inside]
  depends_on: [valkey]
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 45s
  restart: unless-stopped

services:
  graft-1:
    <<: *replica
    volumes: ["cache-1:/var/cache/graft"]
  graft-2:
    <<: *replica
    volumes: ["cache-2:/var/cache/graft"]
  valkey:
    image: valkey/valkey:8-alpine
    command: [valkey-server, --save, "", --maxmemory, 2gb, --maxmemory-policy, allkeys-lru]
    networks: [inside]
    restart: unless-stopped
  nginx:
    image: nginx:stable-alpine
    ports: ["8443:443"]
    networks: [inside, outside]
    depends_on: [graft-1, graft-2]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]
    configs:
      - {source: replicas, target: /etc/graft/replicas.conf}
    secrets:
      - {source: certificate, target: /etc/graft/tls.crt}
      - {source: private-key, target: /etc/graft/tls.key}
    restart: unless-stopped

configs:
  replicas:
    content: |
      server graft-1:8484 max_fails=0;
      server graft-2:8484 max_fails=0;

secrets:
  tokens: {file: secrets/tokens}
  certificate: {file: secrets/tls.crt}
  private-key: {file: secrets/tls.key}

networks:
  inside: {internal: true}
  outside: {}

volumes:
  cache-1: {}
  cache-2: {}
