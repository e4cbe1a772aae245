{{ config(tags=['broken']) }}

select id,
    payload:device.kind::string as device
from {{ source('raw', 'visits') }}
