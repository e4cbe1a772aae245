package whynot_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func shop(db *engine.Session) engine.Tables {
	return engine.Tables{
		"people": db.From([]engine.Row{
			{"id": 1, "name": "Ann", "nick": "Annie", "age": 30, "boss": nil, "tags": []string{"go"}},
			{"id": 2, "name": "Bob", "nick": "Bobby", "age": nil, "boss": 1, "tags": []string{"go", "sql"}},
			{"id": 3, "name": "Cat", "nick": "Kit", "age": 17, "boss": 1, "tags": []string{}},
			{"id": 4, "name": "Dan", "nick": "Dan", "age": 45, "boss": 2, "tags": []string{"sql"}},
		}),
		"orders": db.From([]engine.Row{
			{"buyer": 1, "payer": 3, "net": 10, "tax": 1, "state": "paid", "day": "2024-01-10"},
			{"buyer": 1, "payer": 1, "net": 20, "tax": 2, "state": "open", "day": "2024-02-10"},
			{"buyer": 2, "payer": 2, "net": 50, "tax": 5, "state": "paid", "day": "2024-05-10"},
			{"buyer": 2, "payer": nil, "net": 5, "tax": 0, "state": "void", "day": "2024-03-10"},
		}).With("day", "day::DATE"),
	}
}

type worked struct {
	name, pattern string
	query         *engine.Frame
	kinds         string // every explanation, in order
	best          string // the first one's best repair
}

func checkAll(t *testing.T, cases []worked) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			report := explain(t, c.query, c.pattern,
				whynot.Alternatives("name", "nick"), whynot.Alternatives("buyer", "payer"), whynot.Alternatives("net", "tax"))
			require.Equal(t, c.kinds, kinds(report), "%s", report)
			assert.Equal(t, c.best, report.Explanations[0].Repairs[0].String(), "%s", report)
		})
	}
}

// Each of these is a case that a trace of flags alone gets wrong.
func TestHardCases(t *testing.T) {
	db := open(t)
	tables := shop(db)
	people, orders := tables["people"], tables["orders"]
	sql := func(text string) *engine.Frame { return db.SQL(text, tables) }
	checkAll(t, []worked{
		{"a NULL predicate", `{id: 2}`, people.Where("age >= 18"), "{Where}", "Where age >= 18 → (age >= 18 OR age IS NULL)   +1 −0"},
		{
			"a join that is already outer", `{id: 3}`, people.Where("age >= 18").LeftJoin(orders, "id = buyer").Select("id", "net"),
			"{Where}", "Where age >= 18 → age >= 17   +1 −0",
		},
		{"an inner join", `{id: 4}`, people.Join(orders, "id = buyer").Select("id"), "{Join}", "Join Join → LeftJoin   +2 −0"},
		{
			"a wrong join key", `{id: 3, state: "paid"}`, people.Join(orders, "id = buyer").Select("id", "state"),
			"{Join}", "Join id = buyer → id = payer   +1 −2",
		},
		{
			"a wrong use beside a right one", `{a: 85, b: 8}`, orders.Agg("sum(net) AS a", "sum(net) AS b"),
			"{Agg}", "Agg sum(net) → sum(tax)   +1 −1",
		},
		{
			"a wrong use beside a right one in one item", `{gross: 55}`, orders.Select("net + net AS gross"),
			"{Select}", "Select net + net → net + tax   +4 −4",
		},
		{
			"an aggregate that is too small", `{buyer: 1, total: > 25}`, orders.Where("state = 'paid'").GroupBy("buyer").Agg("sum(net) AS total"),
			"{Where}", "Where state = 'paid' → state IN ('paid', 'open')   +1 −1",
		},
		{
			"several rows at once", `{n: >= 3}`, orders.Where("net > 30").Agg("count(*) AS n"),
			"{Where}", "Where net > 30 → net > 9   +1 −1",
		},
		{
			"several members at once", `{all: [{id: 1}, {id: 3}, *]}`, people.Where("age > 40").Select("true AS k", "id").Nest("all", "id"),
			"{Where}", "Where age > 40 → age > 16   +1 −1",
		},
		{"a tighter filter", `{mean: 35}`, orders.Where("net > 0").Agg("avg(net) AS mean"), "{Where}", "Where net > 0 → net > 10   +1 −1   (may be a coincidence)"},
		{
			"a tighter filter under an anti join", `{id: 1}`, people.AntiJoin(orders.Where("net > 6"), "id = buyer").Select("id"),
			"{Where}", "Where net > 6 → net > 20   +1 −0",
		},
		{
			"a range moved", `{total: 50}`, orders.Where("day >= '2024-01-01' AND day < '2024-03-01'").Agg("sum(net) AS total"), "{Where}",
			"Where day >= '2024-01-01' AND day < '2024-03-01' → day >= DATE '2024-04-01' AND day < DATE '2024-06-01'   +1 −1   (may be a coincidence)",
		},
		{"OR", `{id: 1}`, people.Where("age > 40 OR id = 3"), "{Where}", "Where age > 40 OR id = 3 → age > 40 OR id IN (3, 1)   +1 −0"},
		{"IN", `{net: 5}`, orders.Where("state IN ('paid', 'open')"), "{Where}", "Where state IN ('paid', 'open') → state IN ('paid', 'open', 'void')   +1 −0"},
		{"NOT IN", `{net: 5}`, orders.Where("state NOT IN ('void', 'open')"), "{Where}", "Where state NOT IN ('void', 'open') → state NOT IN ('open')   +1 −0"},
		{
			"CASE", `{due: 2}`, orders.Select("CASE WHEN state = 'open' THEN net ELSE 0 END AS due"), "{Select}",
			"Select CASE WHEN state = 'open' THEN net ELSE 0 END → CASE WHEN state = 'open' THEN tax ELSE 0 END   +1 −1",
		},
		{
			"union and distinct", `{id: 3}`, people.Where("age > 20").Select("id").Union(orders.Select("buyer AS id")).Distinct(),
			"{Where} {Select}", "Where age > 20 → age > 16   +1 −0",
		},
		{"limit", `{id: 3}`, people.OrderBy("age DESC").Limit(1).Select("id"), "{OrderBy} {Limit}", "OrderBy age DESC → age ASC   +1 −1"},
		{
			"a filter that lets too much into a top list", `{id: 1}`, people.Where("age < 99").OrderBy("age DESC").Limit(1).Select("id"),
			"{Limit} {Where}", "Limit 1 → 2   +1 −0",
		},
		{"HAVING", `{buyer: 1}`, sql("SELECT buyer FROM orders GROUP BY 1 HAVING count(*) > 2"), "{Where} {Agg, Where}", "Where count(*) > 2 → count(*) > 1   +2 −0"},
		{
			"two levels of aggregation", `{n: 0, people: 2}`,
			sql("SELECT n, count(*) AS people FROM (SELECT id, count(net) AS n FROM people JOIN orders ON id = buyer GROUP BY id) GROUP BY n"),
			"{Join} {Join, Agg}", "Join JOIN → LEFT JOIN   +1 −0",
		},
		{
			"NOT IN with a NULL", `{id: 4}`, sql("SELECT id FROM people WHERE id NOT IN (SELECT payer FROM orders)"),
			"{Join} {Select}", "Join id NOT IN (SELECT payer FROM orders) → NOT EXISTS (SELECT 1 FROM orders WHERE payer = people.id)   +1 −0",
		},
	})
}

func TestEachOperatorsRepair(t *testing.T) {
	db := open(t)
	tables := shop(db)
	people, orders := tables["people"], tables["orders"]
	keyed := orders.Rename("buyer", "id")
	sql := func(text string, args ...any) *engine.Frame { return db.SQL(text, tables, args...) }
	checkAll(t, []worked{
		{"Select", `{name: "Kit"}`, people.Select("name"), "{Select}", "Select name → nick AS name   +3 −3"},
		{"With", `{loud: "KIT"}`, people.With("loud", "upper(name)").Select("loud"), "{With}", "With upper(name) → upper(nick)   +3 −3"},
		{"Rename", `{who: "Kit"}`, people.Rename("name", "who").Select("who"), "{Rename}", "Rename name → nick   +3 −3"},
		{"Pack", `{p.name: "Kit"}`, people.Pack("p", "id", "name").Select("p"), "{Pack}", "Pack name → nick AS name   +3 −3"},
		{"Nest", `{all: [{name: "Kit"}, *]}`, people.Nest("all", "name").Select("all"), "{Nest}", "Nest name → nick AS name   +3 −3"},
		{"Explode", `{id: 3}`, people.Explode("tags", "t").Select("id", "t"), "{Explode}", "Explode Explode → ExplodeOuter   +1 −0"},
		{"a grouping key", `{buyer: 3}`, orders.GroupBy("buyer").Agg("count(*) AS n"), "{Agg}", "Agg buyer → payer AS buyer   +4 −2"},
		{"an unnamed aggregate", `{"sum(net)": 8}`, orders.Agg("sum(net)"), "{Agg}", "Agg sum(net) → sum(tax)   +1 −1"},
		{"a semi join's key", `{id: 3}`, people.SemiJoin(orders, "id = buyer").Select("id"), "{Join}", "Join id = buyer → id = payer   +1 −0"},
		{
			"a join's other conjunct", `{id: 2, net: 5}`, people.Join(orders, "id = buyer AND net >= 10").Select("id", "net"),
			"{Join} {Select}", "Join net >= 10 → net >= 5   +1 −0",
		},
		{"a shared key", `{id: 3, state: "paid"}`, people.Join(keyed, "id").Select("id", "state"), "{Rename} {Join}", "Rename buyer → payer   +1 −2"},
		{"an argument", `{id: 3}`, people.Where("age > $1 AND id < $2", 18, 9).Select("id"), "{Where}", "Where age > $1 → age > 16   +1 −0"},
		{"unnest", `{id: 3}`, sql("SELECT id, t FROM people, unnest(tags) AS u(t)"), "{Explode}",
			"Explode , unnest(tags) AS u(t) → LEFT JOIN unnest(tags) AS u(t) ON true   +1 −0"},
		{"a key in SQL", `{buyer: 3}`, sql("SELECT buyer, count(*) AS n FROM orders GROUP BY buyer"), "{Agg}", "Agg buyer → payer   +4 −2"},
		{
			"a scalar subquery", `{net: 20}`, sql("SELECT net FROM orders WHERE net = (SELECT max(net) FROM orders WHERE state = $1)", "paid"),
			"{Where} {Where}", "Where state = $1 → state = 'open'   +1 −1",
		},
		{
			"a frame used twice", `{id: 3, other: 1}`,
			sql("WITH adults AS (FROM people WHERE age > 18) SELECT a.id, b.id AS other FROM adults a JOIN adults b ON a.boss = b.id"),
			"{Where}", "Where age > 18 → age > 16   +1 −0",
		},
	})
}

func TestRepairedSQLIsTheUsersOwnText(t *testing.T) {
	db := open(t)
	const text = "SELECT name -- who\nFROM people\nWHERE id > 0\n  AND age >= $1"
	report := explain(t, db.SQL(text, shop(db), 18), `{name: "Cat"}`)
	operator, repair := report.Explanations[0].Operators[0], report.Explanations[0].Repairs[0]
	assert.Equal(t, [2]int{4, 7}, [2]int{operator.SQLLine, operator.SQLColumn})
	assert.Equal(t, "SELECT name -- who\nFROM people\nWHERE id > 0\n  AND age >= 17", repair.Source())
	assert.JSONEq(t, asJSON(t, repair.Query), asJSON(t, db.SQL(repair.Source(), shop(db))))
}

func TestSideEffectsAreBags(t *testing.T) {
	rows := []engine.Row{{"n": 1, "x": 0.1}, {"n": 2, "x": 0.2}, {"n": 2, "x": 0.2}, {"n": 3, "x": 0.2}, {"n": 2, "x": 0.7}, {"n": 2, "x": 0.7}}
	repair := explain(t, open(t).From(rows).Where("n > 2").Select("x"), `{x: 0.7}`).Explanations[0].Repairs[0]
	assert.Equal(t, whynot.Range{Min: 4, Max: 4}, repair.Added)
	assert.JSONEq(t, `[{"x": 0.2}, {"x": 0.2}, {"x": 0.7}, {"x": 0.7}]`, asJSON(t, repair.AddedRows()))
}

func TestARowThatAFilterGuardsCannotFailTheTrace(t *testing.T) {
	q := open(t).From([]engine.Row{{"s": "x", "k": 1}, {"s": "7", "k": 1}, {"s": "8", "k": 2}}).
		Where("s <> 'x'").Where("k = 2").Select("s::INT AS n")
	report := explain(t, q, `{n: 7}`)
	assert.Equal(t, "{Where}", kinds(report))
}
