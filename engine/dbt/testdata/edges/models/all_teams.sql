{{ config(materialized='ephemeral') }}
-- with a comment first
with recursive t as (select * from {{ ref('teams') }})
select * from t
