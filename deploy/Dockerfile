# Build from the repository's root: docker build -f deploy/Dockerfile -t goalpost .

FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
# The image would otherwise refuse a go.mod that asks for a later patch release.
ENV GOTOOLCHAIN=auto CGO_ENABLED=0
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN GOARCH=$TARGETARCH go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /gateway ./cmd/gateway

FROM debian:trixie-slim
# More Debian packages, for MCP servers and agents' commands, such as "nodejs npm git".
ARG PACKAGES=""
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl tini $PACKAGES \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 goalpost \
    && useradd --uid 10001 --gid 10001 --home-dir /var/lib/goalpost --shell /usr/sbin/nologin goalpost \
    && install -d -m 700 -o goalpost -g goalpost /var/lib/goalpost
COPY --from=build /gateway /usr/local/bin/gateway
USER 10001:10001
# The gateway's home is .goalpost in here, apart from the caches of npm and the like.
ENV HOME=/var/lib/goalpost
# The login link is a credential, and a container's output gets collected.
ENV GATEWAY_NO_LOGIN_LINK=1
WORKDIR /var/lib/goalpost
VOLUME /var/lib/goalpost
EXPOSE 8484 8485
HEALTHCHECK CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8484/healthz"]
# tini collects the processes that MCP servers leave behind.
ENTRYPOINT ["tini", "--", "gateway"]
CMD ["run"]
