select person_id, channel, sum(minutes) as minutes
from {{ source('raw', 'visits') }}
group by 1, 2
