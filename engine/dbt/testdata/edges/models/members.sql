{{ config(
    materialized='table',
    alias='all_members',
    schema='marts'
) }}
select p.id, p.name, t.team, lower(p.email) as email, null as nothing
from {{ source('raw', 'people') }} as p
left join {{ ref('active_teams') }} as t on t.id = p.team_id
