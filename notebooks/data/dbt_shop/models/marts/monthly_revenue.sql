select
    strftime(placed_at, '%Y-%m') as month,
    sum(amount) as revenue
from {{ ref('orders') }}
where status <> 'returned'
group by 1
