select
    id as shipment_id,
    order_id,
    carrier,
    shipped_on
from {{ ref('raw_shipments') }}
