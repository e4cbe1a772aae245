with orders as (
    select * from {{ ref('stg_orders') }}
),

payments as (
    select * from {{ ref('order_payments') }}
)

select
    orders.order_id,
    customers.name as customer,
    orders.placed_at,
    orders.status,
    shipments.carrier,
    payments.amount
from orders
left join {{ ref('stg_customers') }} as customers
    on customers.customer_id = orders.customer_id
left join payments
    on payments.order_id = orders.order_id
left join {{ ref('stg_shipments') }} as shipments
    on shipments.order_id = orders.order_id
