sources:
  - name: raw
    tables:
      - name: people
        columns:
          - name: team_id
            data_tests:
              - relationships: {name: parent, arguments: {to: "ref('active_teams')", field: id}}
      - {name: visits, identifier: visit_log}
  - name: files
    tables:
      - name: rates
        config: {meta: {external_location: "files/rates.csv"}}

snapshots:
  - name: people_history
    relation: source('raw', 'people')
    config: {unique_key: id, strategy: check, check_cols: all}

models:
  - name: people
    latest_version: 2
    versions:
      - v: 1
      - v: 2
        config: {materialized: table, contract: {enforced: true}}
        columns:
          - {name: id, data_type: integer}
          - {name: share, data_type: double}
  - name: members
    columns:
      - {name: name, data_tests: [not_null: {name: null_in_source}]}
      - {name: team, data_tests: [not_null: {name: null_by_join}, not_null: {name: scoped, config: {where: "id = 1"}}]}
      - {name: email, data_tests: [unique: {name: copies_by_function}]}
  - name: spend
    columns:
      - {name: id, data_tests: [unique: {name: copies_in_source, config: {severity: warn}}]}
      - {name: pace, data_tests: [not_null: {name: null_by_function, config: {error_if: "> 1", warn_if: "> 1"}}]}
      - {name: kind, data_tests: [accepted_values: {name: values, arguments: {values: [web]}}]}
      - {name: cost, data_tests: [positive: {name: custom}]}
  - name: latest
    columns:
      - {name: person_id, data_tests: [unique: {name: copies_by_ties}]}
  - name: usage
    columns:
      - {name: person_id, data_tests: [unique: {name: copies_by_grouping, config: {fail_calc: "sum(n_records)"}}]}
  - name: everyone
    columns:
      - {name: id, data_tests: [unique: {name: copies_by_union}]}
