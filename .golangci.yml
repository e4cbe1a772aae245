version: "2"

run:
  timeout: 10m
  allow-parallel-runners: true

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - depguard
    - errorlint
    - gochecksumtype
    - nolintlint
    - rowserrcheck
    - unconvert
  settings:
    errcheck:
      exclude-functions: # printing has nobody to report a failure to
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gochecksumtype:
      default-signifies-exhaustive: false
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers. Each rule denies the whole module and then allows what lies below it. Tests may reach upwards.
    depguard:
      rules:
        internal:
          list-mode: lax
          files: # only tests use the two that are left out
            - "${base-path}/internal/**"
            - "!${base-path}/internal/readcases/**"
            - "!${base-path}/internal/testengine/**"
            - "!$test"
          allow:
            - github.com/wherefore-kernel/wherefore/internal
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: internal is the bottom layer
        engine:
          list-mode: lax
          files:
            - "${base-path}/engine/**"
            - "!${base-path}/engine/whynot/**"
            - "!${base-path}/engine/whatif/**"
            - "!$test"
          allow:
            - github.com/wherefore-kernel/wherefore/engine/internal
            - github.com/wherefore-kernel/wherefore/internal
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: engine may import only internal
        whynot:
          list-mode: lax
          files: ["${base-path}/engine/whynot/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/engine
            - github.com/wherefore-kernel/wherefore/internal
          deny:
            - pkg: github.com/wherefore-kernel/wherefore/cluster
              desc: an analysis does not know its engine
            - pkg: github.com/wherefore-kernel/wherefore/display
              desc: whynot may import only engine and internal
            - pkg: github.com/wherefore-kernel/wherefore/engine/whatif
              desc: the analyses are independent
            - pkg: github.com/wherefore-kernel/wherefore/kernel
              desc: whynot may import only engine and internal
        whatif:
          list-mode: lax
          files: ["${base-path}/engine/whatif/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/engine
            - github.com/wherefore-kernel/wherefore/internal
          deny:
            - pkg: github.com/wherefore-kernel/wherefore/cluster
              desc: an analysis does not know its engine
            - pkg: github.com/wherefore-kernel/wherefore/display
              desc: whatif may import only engine and internal
            - pkg: github.com/wherefore-kernel/wherefore/engine/whynot
              desc: the analyses are independent
            - pkg: github.com/wherefore-kernel/wherefore/kernel
              desc: whatif may import only engine and internal
        cluster:
          list-mode: lax
          files: ["${base-path}/cluster/**", "!$test"]
          deny:
            - pkg: github.com/wherefore-kernel/wherefore/display
              desc: cluster may import only engine and internal
            - pkg: github.com/wherefore-kernel/wherefore/engine/whatif
              desc: a backend does not know the analyses
            - pkg: github.com/wherefore-kernel/wherefore/engine/whynot
              desc: a backend does not know the analyses
            - pkg: github.com/wherefore-kernel/wherefore/kernel
              desc: cluster may import only engine and internal
        display:
          list-mode: lax
          files: ["${base-path}/display/**", "!$test"]
          deny:
            - pkg: github.com/wherefore-kernel/wherefore/cluster
              desc: display may import only engine/... and internal
            - pkg: github.com/wherefore-kernel/wherefore/kernel
              desc: display reaches the kernel through internal/sink
        protocol:
          list-mode: lax
          files: ["${base-path}/kernel/internal/jupyter/**", "!$test"]
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the protocol knows nothing of Go cells or queries
