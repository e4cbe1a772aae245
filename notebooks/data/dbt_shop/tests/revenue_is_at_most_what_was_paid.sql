with paid as (
    select
        strftime(orders.placed_at, '%Y-%m') as month,
        sum(payments.amount) as paid
    from {{ ref('stg_payments') }} as payments
    join {{ ref('stg_orders') }} as orders using (order_id)
    group by 1
)

select month, revenue, paid
from {{ ref('monthly_revenue') }}
join paid using (month)
where revenue > paid
