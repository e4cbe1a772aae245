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
    - nolintlint
    - rowserrcheck
    - unconvert
  settings:
    errcheck:
      exclude-functions: # printing has nobody to report a failure to
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    # The layers. Each rule denies the whole module and then allows what lies below it. Tests may reach upwards.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/internal/types/**", "${base-path}/internal/lists/**", "${base-path}/internal/site/**", "${base-path}/internal/wording/**", "${base-path}/internal/notebook/**", "${base-path}/internal/localspark/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/notebook
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: these know nothing of queries
        plan:
          list-mode: lax
          files: ["${base-path}/internal/plan/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the plan knows neither SQL nor engines
        sql:
          list-mode: lax
          files: ["${base-path}/internal/sql/**", "!${base-path}/internal/sql/planner/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/sql
            - github.com/wherefore-kernel/wherefore/internal/files/disk
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: SQL is read into plans and written from them, and never run here
        files:
          list-mode: lax
          files: ["${base-path}/internal/files/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/files
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/sql/gen
            - github.com/wherefore-kernel/wherefore/internal/notebook/progress
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the probe knows no frames
        frame:
          list-mode: lax
          files: ["${base-path}/internal/frame/**", "${base-path}/internal/sql/planner/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/syntax
            - github.com/wherefore-kernel/wherefore/internal/sql/bind
            - github.com/wherefore-kernel/wherefore/internal/sql/builtin
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/files/disk
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: a frame knows no engine and no analysis
        why:
          list-mode: lax
          files: ["${base-path}/internal/why/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/why
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/syntax
            - github.com/wherefore-kernel/wherefore/internal/sql/bind
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/notebook/progress
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: an analysis rewrites plans, and knows no dialect, no engine and no other analysis
        whatif:
          list-mode: lax
          files: ["${base-path}/internal/whatif/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/whatif
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/syntax
            - github.com/wherefore-kernel/wherefore/internal/sql/bind
            - github.com/wherefore-kernel/wherefore/internal/sql/builtin
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/files/disk
            - github.com/wherefore-kernel/wherefore/internal/notebook/progress
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: an analysis rewrites plans, and knows no dialect, no engine and no other analysis
        engines:
          list-mode: lax
          files: ["${base-path}/engine/**", "${base-path}/cluster/**", "!${base-path}/engine/why/**", "!${base-path}/engine/internal/reports/**", "!${base-path}/engine/whynot/**", "!${base-path}/engine/whatif/**", "!${base-path}/engine/dbt/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/sql
            - github.com/wherefore-kernel/wherefore/internal/files
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/localspark
            - github.com/wherefore-kernel/wherefore/internal/notebook/progress
            - github.com/wherefore-kernel/wherefore/engine$
            - github.com/wherefore-kernel/wherefore/engine/internal
            - github.com/wherefore-kernel/wherefore/cluster/internal
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: an engine knows no analysis
        why-faces:
          list-mode: lax
          files: ["${base-path}/engine/why/**", "${base-path}/engine/internal/reports/**", "${base-path}/engine/whynot/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/why
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/engine$
            - github.com/wherefore-kernel/wherefore/engine/whynot$
            - github.com/wherefore-kernel/wherefore/engine/internal/reports
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the face of an analysis knows only that analysis
        whatif-face:
          list-mode: lax
          files: ["${base-path}/engine/whatif/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/whatif
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/files
            - github.com/wherefore-kernel/wherefore/internal/notebook/progress
            - github.com/wherefore-kernel/wherefore/engine$
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the face of an analysis knows only that analysis
        dbt:
          list-mode: lax
          files: ["${base-path}/engine/dbt/**", "${base-path}/internal/dbt/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/dbt
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/planner
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/sql/syntax
            - github.com/wherefore-kernel/wherefore/internal/why/lineage
            - github.com/wherefore-kernel/wherefore/engine$
            - github.com/wherefore-kernel/wherefore/engine/why
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: a project is made of frames, and knows no backend
        display:
          list-mode: lax
          files: ["${base-path}/display/**", "!$test"]
          allow:
            - github.com/wherefore-kernel/wherefore/internal/types
            - github.com/wherefore-kernel/wherefore/internal/lists
            - github.com/wherefore-kernel/wherefore/internal/site
            - github.com/wherefore-kernel/wherefore/internal/wording
            - github.com/wherefore-kernel/wherefore/internal/plan
            - github.com/wherefore-kernel/wherefore/internal/why
            - github.com/wherefore-kernel/wherefore/internal/whatif
            - github.com/wherefore-kernel/wherefore/internal/frame
            - github.com/wherefore-kernel/wherefore/internal/sql/quote
            - github.com/wherefore-kernel/wherefore/internal/notebook
            - github.com/wherefore-kernel/wherefore/engine
            - github.com/wherefore-kernel/wherefore/display
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: display knows no backend, and reaches the kernel through internal/notebook
        protocol:
          list-mode: lax
          files: ["${base-path}/kernel/internal/jupyter/**", "!$test"]
          deny:
            - pkg: github.com/wherefore-kernel/wherefore
              desc: the protocol knows nothing of Go cells or queries
