{{ config(materialized='incremental') }}
select day, minutes from {{ source('raw', 'visits') }}
{% if is_incremental() %} where day > (select max(day) from {{ this }}) {% endif %}
