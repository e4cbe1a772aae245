{{ config(materialized='ephemeral') }}

select
    order_id,
    {%- for method in var('payment_methods') %}
    sum(case when method = '{{ method }}' then amount else 0 end) as by_{{ method }},
    {%- endfor %}
    sum(amount) as amount
from {{ ref('stg_payments') }}
group by order_id
