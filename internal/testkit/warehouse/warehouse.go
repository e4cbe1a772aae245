// Package warehouse makes a project of models that read each other in diamonds, as those of a large dbt project do. Its last model
// reads every other, most of them along very many ways.
package warehouse

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// Model is one SELECT, in which {{ ref('name') }} stands for a source or an earlier model.
type Model struct{ Name, Text string }

var ref = regexp.MustCompile(`\{\{ ref\('(\w+)'\) \}\}`)

// Compiled gives the text with each name as a format spells it.
func (m Model) Compiled(format string) string {
	return ref.ReplaceAllString(m.Text, fmt.Sprintf(format, "${1}"))
}

// Refs lists the names that the text reads.
func (m Model) Refs() (names []string) {
	for _, found := range ref.FindAllStringSubmatch(m.Text, -1) {
		names = append(names, found[1])
	}
	return names
}

// Sources gives the queries that make the tables, with ten orders for each customer.
func Sources(customers int) map[string]string {
	return map[string]string{
		"raw_customers": fmt.Sprintf(`SELECT i AS id, 'customer ' || i AS name, ['north', 'south', 'east'][1 + i %% 3] AS region,
			i %% 50 <> 49 AS active FROM range(%d) t(i)`, customers),
		"raw_orders": fmt.Sprintf(`SELECT i AS id, i %% %[1]d AS customer_id, DATE '2024-01-01' + CAST(i * 7 %% 365 AS INT) AS ordered_on,
			100 + i * 37 %% 9001 AS cents,
			CASE WHEN i %% %[1]d %% 20 = 7 THEN 'shipped' WHEN i %% %[1]d = 3 THEN 'test' WHEN i %% 11 = 0 THEN 'cancelled' ELSE 'completed' END AS status
			FROM range(10 * %[1]d) t(i)`, customers),
		"raw_payments": fmt.Sprintf(`SELECT i AS id, i // 2 AS order_id, 50 + i * 13 %% 4001 AS cents FROM range(20 * %d) t(i)`, customers),
	}
}

// Mart names the last model, which has a row for each customer with an order.
const Mart = "customer_summary"

const width = 4

// Models returns a project with four models and then so many layers of four, each model after those that it reads.
func Models(layers int) []Model {
	models := []Model{
		{"stg_customers", "select\n    id as customer_id,\n    name,\n    region,\n    active\nfrom {{ ref('raw_customers') }}\n"},
		{"stg_payments", "select\n    id as payment_id,\n    order_id,\n    cents\nfrom {{ ref('raw_payments') }}\n"},
		{"stg_orders", "select\n    id as order_id,\n    customer_id,\n    ordered_on,\n    cents as amount,\n    0 as score\n" +
			"from {{ ref('raw_orders') }}\nwhere status in ('completed', 'shipped')\n"},
	}
	name := func(layer, i int) string {
		if layer < 0 {
			return "stg_orders"
		}
		return fmt.Sprintf("int_orders_%02d_%c", layer, 'a'+i%width)
	}
	for layer := range layers {
		for i := range width {
			text := []string{ranked, paid}[(layer+i)%2]
			models = append(models, Model{name(layer, i), fmt.Sprintf(text, name(layer-1, i), name(layer-1, i+1), 2+layer+i)})
		}
	}
	last := layers - 1
	return append(models, Model{Mart, fmt.Sprintf(summary, name(last, 0), name(last, 1), name(last, 2), name(last, 3))})
}

// Edited returns the models with some text of one replaced.
func Edited(models []Model, name, old, text string) []Model {
	edited := append([]Model(nil), models...)
	for i, m := range edited {
		if m.Name == name {
			edited[i].Text = strings.Replace(m.Text, old, text, 1)
		}
	}
	return edited
}

// Frames plans the models over some sources, and returns them all by name.
func Frames(db *engine.Session, sources engine.Tables, models []Model) engine.Tables {
	frames := engine.Tables{}
	for name, f := range sources {
		frames[name] = f
	}
	for _, m := range models {
		frames[m.Name] = db.SQL(m.Compiled("%s"), frames)
	}
	return frames
}

const ranked = `with orders as (
    select * from {{ ref('%s') }}
),
others as (
    select * from {{ ref('%s') }}
),
customers as (
    select * from {{ ref('stg_customers') }}
),
known as (
    select * from orders where customer_id is not null
),
priced as (
    select * from known where amount is not null
),
dated as (
    select order_id, customer_id, ordered_on, amount, score
    from priced
    where ordered_on >= date '2024-01-01'
),
numbered as (
    select *, row_number() over (partition by customer_id order by ordered_on, order_id) as nth
    from dated
),
per_customer as (
    select customer_id, count(*) as orders, max(amount) as largest
    from others
    where amount > 0
    group by customer_id
),
joined as (
    select numbered.*, per_customer.orders, per_customer.largest, customers.region
    from numbered
    join per_customer on per_customer.customer_id = numbered.customer_id
    left join customers on customers.customer_id = numbered.customer_id
),
final as (
    select order_id, customer_id, ordered_on, amount,
        (score + nth + orders + largest + case when region = 'north' then %d else 0 end) %% 1000 as score
    from joined
    where nth <= 100
)
select * from final
`

const paid = `with orders as (
    select * from {{ ref('%s') }}
),
others as (
    select * from {{ ref('%s') }}
),
payments as (
    select * from {{ ref('stg_payments') }}
),
assigned as (
    select * from payments where order_id is not null
),
current_orders as (
    select * from orders where ordered_on < date '2030-01-01'
),
renamed as (
    select order_id, score from others
),
capped as (
    select order_id, least(score, 999) as score from renamed
),
per_order as (
    select order_id, sum(cents) as paid
    from assigned
    where cents > 0
    group by order_id
),
scores as (
    select order_id, score as other_score
    from capped
    where score is not null
),
joined as (
    select orders.*, scores.other_score, coalesce(per_order.paid, 0) as paid
    from current_orders as orders
    join scores on scores.order_id = orders.order_id
    left join per_order on per_order.order_id = orders.order_id
),
flagged as (
    select *, paid >= amount as settled
    from joined
    where amount < 1000000
),
final as (
    select order_id, customer_id, ordered_on, amount,
        (score + other_score + case when settled then %d else 0 end) %% 1000 as score
    from flagged
)
select * from final
`

const summary = `with scored as (
    select a.customer_id, a.amount, a.score + b.score + c.score + d.score as score
    from {{ ref('%s') }} as a
    join {{ ref('%s') }} as b on b.order_id = a.order_id
    join {{ ref('%s') }} as c on c.order_id = a.order_id
    join {{ ref('%s') }} as d on d.order_id = a.order_id
)
select customers.customer_id, customers.region, count(*) as orders, sum(scored.amount) as revenue, max(scored.score) as score
from scored
join {{ ref('stg_customers') }} as customers on customers.customer_id = scored.customer_id
group by customers.customer_id, customers.region
`
