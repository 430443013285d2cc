# deploy/try-install builds a snapshot of this, and tries it.
version: 2
project_name: weft

builds:
  - main: ./daemon/cmd/weft
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64, windows_arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    files: [README.md, CHANGELOG.md, CONTRIBUTING.md, config.example.toml, deploy/weft.service, docs, examples]

checksum:
  name_template: checksums.txt
