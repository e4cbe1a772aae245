select
    id as payment_id,
    order_id,
    method,
    {{ euros('cents') }} as amount
from {{ ref('raw_payments') }}
where status = 'settled'
