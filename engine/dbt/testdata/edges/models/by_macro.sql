select id
from {{ source('raw', 'visits') }}
where {{ long_visit() }}
