models:
  - name: stg_orders
    columns:
      - name: order_id
        data_tests: [unique, not_null]
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: "ref('stg_customers')", field: customer_id}
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [placed, shipped, returned]}

  - name: orders
    columns:
      - name: order_id
        data_tests: [unique]
      - name: customer
        data_tests: [not_null]
