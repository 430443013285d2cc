version: "2"

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exhaustive
    - gocritic
    - misspell
    - nilerr
    - nolintlint
    - rowserrcheck
    - sqlclosecheck
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    exhaustive:
      default-signifies-exhaustive: true
      ignore-enum-members: '\.listStep$'
    depguard:
      rules:
        sdk-and-plugins-know-no-daemon:
          files: ["**/sdk/**", "**/plugins/**", "${base-path}/internal/**"]
          deny:
            - pkg: github.com/weft/weft/daemon
              desc: imports point from the daemon and the plugins to the SDK
        only-the-command-knows-plugins:
          files: ["**/sdk/**", "**/internal/**", "!**/plugins/**"]
          deny:
            - pkg: github.com/weft/weft/plugins
              desc: only cmd/weft imports the bundled plugins
        only-tests-use-sdktest:
          files: ["!$test", "!**/flowtest/**"]
          deny:
            - pkg: github.com/weft/weft/sdk/sdktest
              desc: the product runs nodes on the engine
        the-engine-only-runs-graphs:
          files: ["**/daemon/internal/engine/**", "!$test"]
          deny:
            - pkg: github.com/weft/weft/daemon/internal/store
              desc: the engine reports to whoever started it
            - pkg: github.com/weft/weft/daemon/internal/schedule
              desc: the engine knows no scheduler
            - pkg: github.com/weft/weft/daemon/internal/runner
              desc: the engine reports to whoever started it
            - pkg: github.com/weft/weft/daemon/internal/ops
              desc: the engine knows no node type by name
            - pkg: github.com/weft/weft/daemon/internal/pluginhost
              desc: built-in and plugin nodes look alike to the engine
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [exhaustive] # only column types: a new one must not fall through a switch unseen
        text: 'of type (?:[^t]|t[^a]|ta[^b]|tab[^l]|table\.[^T]|table\.Type\w)'

formatters:
  enable: [gofmt]
