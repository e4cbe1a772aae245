select v.id, v.minutes * r.rate as cost, 60 / nullif(v.minutes, 0) as pace,
    case when v.minutes > 35 then 'long' else v.channel end as kind
from {{ source('raw', 'visits') }} as v
left join {{ source('files', 'rates') }} as r on r.channel = v.channel
