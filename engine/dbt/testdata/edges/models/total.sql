select sum(minutes) as minutes, (select count(*) from {{ ref('people_history') }}) as people from {{ ref('daily') }}
