# docs/install.md says how to build with this.
version: 2
project_name: inquest

before:
  hooks:
    - rm -rf .manual
    - go run -trimpath ./cmd/inquest-manual .manual
    - sh -c 'gzip -9n .manual/man/*.1'

builds:
  - main: ./cmd/inquest
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    # The go command stamps the version, from the tag or else the commit.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
    # The grammars need a C compiler: this machine's own for its platform, and for another the one named in, say, CC_linux_arm64.
    env:
      - CC={{ envOrDefault (printf "CC_%s_%s" .Os .Arch) (envOrDefault "CC" "") }}
      - >-
        CGO_ENABLED={{ if or (isEnvSet (printf "CC_%s_%s" .Os .Arch)) (and (eq .Os .Runtime.Goos) (eq .Arch .Runtime.Goarch)) }}1{{ else }}0{{ end }}

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs
      - { src: .manual/completions/*, dst: completions }
      - { src: .manual/man/*, dst: man }

nfpms:
  - formats: [deb]
    description: Code review by a panel of AI reviewers, with a verifier for each finding
    maintainer: The inquest authors
    license: MIT
    section: devel
    dependencies: ["git (>= 1:2.32)", libc6]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/inquest/copyright }
      - { src: .manual/man/*, dst: /usr/share/man/man1/ }
      - { src: .manual/completions/inquest.bash, dst: /usr/share/bash-completion/completions/inquest }
      - { src: .manual/completions/_inquest, dst: /usr/share/zsh/vendor-completions/_inquest }
      - { src: .manual/completions/inquest.fish, dst: /usr/share/fish/vendor_completions.d/inquest.fish }

changelog:
  disable: true

release:
  disable: true
