{{ config(materialized='view') }}

-- The orders of the first quarter.
select
    id as order_id,
    customer_id,
    placed_at,
    status
from {{ ref('raw_orders') }}
where placed_at >= '2025-01-01'
  and placed_at <= '2025-03-31'
