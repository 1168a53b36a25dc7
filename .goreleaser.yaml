version: 2
project_name: pullwright

before:
  hooks:
    - .ci/release-files

builds:
  - main: ./cmd/pullwright
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # `pullwright version` reads the tag and the commit from Go's own stamp, as it does after `go install`.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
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
      - LICENSE
      - docs/*
      - { src: .release/THIRD-PARTY-LICENSES, strip_parent: true }
      - { src: .release/completions/*, dst: completions }
      - { src: .release/man/*, dst: man }

nfpms:
  - formats: [deb]
    # Debian's own name has a ~ in a pre-release, which GitHub would replace, and checksums.txt would then miss the file.
    file_name_template: "{{ .PackageName }}_{{ .Version }}_{{ .Arch }}"
    maintainer: The Pullwright authors
    description: |-
      turn a request into a branch of checked commits, with a local model
      Pullwright plans a request, has a local model write each task, runs the
      repository's tests in a sandbox, and reports what was checked. It needs a
      model server, such as Ollama.
    license: MIT
    section: devel
    dependencies: ["git (>= 1:2.29)"]
    recommends: [ca-certificates]
    suggests: [bash-completion, openssh-client]
    mtime: "{{ .CommitDate }}"
    contents:
      - { src: .release/completions/pullwright.bash, dst: /usr/share/bash-completion/completions/pullwright }
      - { src: .release/completions/_pullwright, dst: /usr/share/zsh/vendor-completions/_pullwright }
      - { src: .release/completions/pullwright.fish, dst: /usr/share/fish/vendor_completions.d/pullwright.fish }
      - { src: .release/man/pullwright.1.gz, dst: /usr/share/man/man1/pullwright.1.gz }
      - { src: .release/THIRD-PARTY-LICENSES, dst: /usr/share/doc/pullwright/THIRD-PARTY-LICENSES }
      - { src: LICENSE, dst: /usr/share/doc/pullwright/copyright }
      - { src: README.md, dst: /usr/share/doc/pullwright/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/pullwright/CHANGELOG.md }
      - { src: docs/*, dst: /usr/share/doc/pullwright/docs/ }

checksum:
  name_template: checksums.txt

release:
  prerelease: auto
