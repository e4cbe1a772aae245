{# The shop's own test accounts are no customers. #}

select
    id as customer_id,
    name,
    country
from {{ ref('raw_customers') }}
where email not like '%@shop.test'
