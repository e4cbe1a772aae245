select v.id, v.channel
from {{ ref('crlf') }} as v
where v.id > 1
