select id
from {{ source('raw', 'visits') }}
where minutes > {{ var('least') }}
