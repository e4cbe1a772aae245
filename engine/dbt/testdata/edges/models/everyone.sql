select id from {{ source('raw', 'people') }}
union all
select id from {{ ref('people', v=1) }} where id = 2
