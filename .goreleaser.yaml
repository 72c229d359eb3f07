# goreleaser release --snapshot --clean builds every archive into dist/, and publishes nothing.
version: 2
project_name: goalpost

builds:
  - main: ./cmd/gateway
    binary: gateway
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files:
      - README.md
      - CHANGELOG.md
      - config.toml.example
      - docs
      # By name, because deploy/.env holds secrets.
      - deploy/goalpost.service
      - deploy/slack-manifest.yaml

checksum:
  name_template: checksums.txt

changelog:
  disable: true

release:
  draft: true
