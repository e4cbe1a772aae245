{# saved on Windows #}
select id, channel
from {{ source("raw", "visits") }}
{%- if true %}
where channel = 'Web'
{%- endif %}