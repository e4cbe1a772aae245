name: edges
profile: edges
packages-install-path: vendored

flags:
  send_anonymous_usage_stats: false

vars:
  least: 25

seeds:
  edges:
    typed:
      +delimiter: ";"
      +column_types: {zip: text, price: "decimal(6,2)", big: bigint}
