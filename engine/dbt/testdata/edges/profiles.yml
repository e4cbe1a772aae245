edges:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: edges.duckdb
