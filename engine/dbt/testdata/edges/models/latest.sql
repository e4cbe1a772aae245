select person_id, channel
from {{ source('raw', 'visits') }}
qualify rank() over (partition by person_id order by day desc) = 1
