# A made-up shop, with three bugs planted in its models. notebooks/06-dbt.ipynb finds them.
name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

vars:
  payment_methods: [card, transfer, voucher]

models:
  shop:
    marts:
      +materialized: table
