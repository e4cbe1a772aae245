select team_id / 7 as share, id from {{ source('raw', 'people') }}
