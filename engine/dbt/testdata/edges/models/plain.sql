

  select 1 as id, c
from (values ('web')) as t(c)
where c = 'Web'

