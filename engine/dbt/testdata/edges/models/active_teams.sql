{{ config(materialized='ephemeral') }}
select id, team from {{ ref('all_teams') }}
where active
