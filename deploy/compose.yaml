# A gateway, with Caddy for the HTTPS that webhooks need. See docs/deploy.md.
name: goalpost

services:
  gateway:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        PACKAGES: ${PACKAGES:-}
    restart: unless-stopped
    env_file: .env
    ports:
      # The admin page is plain HTTP, so it stays on loopback.
      - 127.0.0.1:8484:8484
    volumes:
      - home:/var/lib/goalpost
    read_only: true
    tmpfs:
      # Compilers run what they build there.
      - /tmp:exec,mode=1777
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    pids_limit: 4096
    stop_grace_period: 30s

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN:?set it in deploy/.env to the name that points at this host}
    ports:
      - 80:80
      - 443:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    read_only: true
    tmpfs: [/config]
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: ["no-new-privileges:true"]

volumes:
  home:
  certificates:
