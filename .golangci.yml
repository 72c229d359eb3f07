version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - exhaustive
    - gocritic
    - gosec
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    exhaustive:
      # A switch with a default has decided about the rest.
      default-signifies-exhaustive: true
    gosec:
      excludes:
        - G104 # errcheck reports these
        - G101 # the only credentials in the source open the fakes
        - G204 # tests run the binary that they built
        - G304 # files are named by the operator, or confined by os.Root
        - G703 # likewise
        - G115 # integer conversions: ids and times, all far within range
        - G404 # math/rand is used for jitter, never for a secret
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets:
      - std-error-handling

formatters:
  enable:
    - gofmt
    - goimports
  settings:
    goimports:
      local-prefixes:
        - goalpost

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
