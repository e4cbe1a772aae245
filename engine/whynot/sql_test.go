package whynot_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// Each report must hold the text, in a full search and in a quick one. Every repair in it is run, and its counts checked.
func TestAwkwardSQL(t *testing.T) {
	db := open(t)
	tables := shop(db)
	tables["huge"] = db.From(slices.Repeat([]engine.Row{{"id": 1300000000000000000, "n": 1, "day": "2020-01-01"}}, 8)).With("day", "day::DATE")
	tables["edge"] = db.From([]engine.Row{{"k": 1, "a": 2, "x": 1700000000000.5}, {"k": 2, "a": 4, "x": 0.25}, {"k": 3, "a": math.MaxInt64, "x": 2.0}})
	const twice = " SELECT a.name AS l, b.name AS r FROM x a JOIN x b ON a.boss = b.id"
	for _, c := range [][3]string{
		{"SELECT id FROM people WHERE name = 'Kit'", `{id: 3}`, "name = 'Kit' → nick = 'Kit'"},
		{"SELECT id FROM people WHERE name = 'Kit'", `{id: 3}`, "name = 'Kit' → name = 'Cat'"},
		{"SELECT id FROM people JOIN orders ON id = buyer", `{id: 3}`, "id = buyer → id = payer"},
		{"SELECT sum(n) AS s FROM huge WHERE n > 1", `{s: 8}`, "n > 1 → n > 0"},
		{"SELECT day + n AS e FROM huge WHERE n > 1", `{e: "2020-01-02"}`, "n > 1 → n > 0"},
		{"SELECT sum(a) AS s FROM edge WHERE k < 2", `{s: 6}`, "k < 2 → k < 3"},
		{"SELECT sum(a + 1) AS s FROM edge WHERE k < 2", `{s: 8}`, "k < 2 → k < 3"},
		{"SELECT sum(x) AS s FROM edge WHERE k < 2", `{s: > 1700000000002}`, "k < 2 → k < 4"},
		{"SELECT id FROM people WHERE age > 20 AND id > 3 ORDER BY age DESC LIMIT 1", `{id: 1}`, "1. Where id > 3 → id < 3"},
		{"SELECT x FROM edge", `{x: 1700000000010}`, "No explanation"},
		{"SELECT name FROM people WHERE id > 1 ORDER BY id LIMIT 2 OFFSET 1", `{name: "Bob"}`, "id > 1 → id > 0"},
		{"SELECT id, net FROM people JOIN (FROM orders ORDER BY net DESC LIMIT 1) ON id = buyer", `{id: 1, net: null}`, "JOIN → LEFT JOIN"},
		{"SELECT id, state FROM people JOIN (FROM orders WHERE net > 6) ON id = buyer", `{id: 1, state: null}`, "net > 6 → net > 20; Join JOIN → LEFT JOIN"},
		{"WITH x AS (FROM people ORDER BY id LIMIT 1)" + twice, `{l: "Dan", r: "Bob"}`, "Limit 1 → 4"},
		{"WITH x AS (FROM people WHERE id > 5)" + twice, `{l: "Dan", r: "Bob"}`, "id > 5 → id > 1"},
		{"SELECT count(*) AS n FROM people WHERE id < 2 OR id > 9", `{n: 2}`, "→ id < 3 OR id > 9"},
		{"SELECT count(*) AS n FROM people WHERE id NOT BETWEEN 2 AND 9", `{n: 2}`, "→ id NOT BETWEEN 3 AND 9"},
		{"SELECT id FROM people WHERE NOT EXISTS (FROM orders WHERE id = buyer AND (net > 0 OR state = 'x'))", `{id: 1}`, "→ net > 20 OR state = 'x'"},
		{"SELECT upper(name) AS u, count(*) AS n FROM people GROUP BY upper(name)", `{u: "KIT"}`, "upper(name) → upper(nick)"},
		{"SELECT id FROM people WHERE (id > 3 OR age > 20) = false AND id < 3", `{id: 1}`, "→ (id > 3 OR age > 20) = true"},
		{"SELECT id FROM people WHERE (NOT age > 20) = true", `{id: 2}`, "OR (NOT age > 20) IS NULL"},
		{"SELECT id FROM people WHERE id BETWEEN 3 AND 1", `{id: 4}`, "→ id BETWEEN 3 AND 4"},
		{"SELECT id FROM people WHERE id NOT IN (1, 2, 1)", `{id: 1}`, "→ true"},
		{"SELECT id, (SELECT buyer FROM orders WHERE net = 50) AS z FROM people", `{z: 1}`, "net = 50 → net = 20"},
		{"SELECT id FROM people QUALIFY lag(name) OVER (ORDER BY id) LIKE 'A%' ORDER BY id", `{id: 1}`, "LIKE 'A%' → true"},
		{"SELECT id FROM people QUALIFY lag(name) OVER (ORDER BY id) LIKE 'A%' AND id > 0", `{id: 1}`, "LIKE 'A%' → true"},
		{"SELECT id, rank() OVER (ORDER BY (id)) FROM people QUALIFY rank() OVER (ORDER BY id ASC) = 1", `{id: 4}`, "Window (id) → (id) DESC"},
		{"SELECT DISTINCT ON(id > 1)id FROM people", `{id: 3}`, "DISTINCT ON(id > 1) keeps only the first row of each key"},
		{"SELECT buyer, avg(payer) AS a FROM orders GROUP BY ROLLUP (buyer)", `{buyer: 1, a: 1}`, "avg(payer) → avg(buyer)"},
		{"SELECT id FROM people, orders WHERE id = buyer", `{id: 4}`, "that is written with a comma"},
		{"SELECT id, unnest(tags) AS t FROM people", `{id: 3}`, "Move its unnest to FROM"},
	} {
		q := db.SQL(c[0], tables)
		before, _ := bag(t, q)
		for _, speed := range []whynot.Option{{}, whynot.Quick()} {
			report := explain(t, q, c[1], speed,
				whynot.Alternatives("name", "nick"), whynot.Alternatives("buyer", "payer"), whynot.Alternatives("huge.id", "huge.n"))
			require.False(t, report.Present)
			assert.Contains(t, report.String(), c[2], c[0])
			for _, e := range report.Explanations {
				for _, repair := range e.Repairs {
					after, _ := bag(t, db.SQL(repair.Source(), tables))
					assertBounds(t, repair, before, after, c[0])
				}
			}
		}
	}
}
