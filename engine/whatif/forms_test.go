package whatif_test

// This file makes the law's random queries that have windows, rollups, set operations, subqueries and the rarer aggregates.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// fill makes SQL from one of some texts, with a new draw for each «a|b|c» in it.
func fill(d dice, texts ...string) string {
	text := pick(d, texts...)
	for {
		before, rest, found := strings.Cut(text, "«")
		if !found {
			return text
		}
		choices, after, _ := strings.Cut(rest, "»")
		text = before + pick(d, strings.Split(choices, "|")...) + after
	}
}

// randomWindow calls a window function on the value, which is a float.
func randomWindow(d dice, value, partition, order string) string {
	keys := fill(d, "«||PARTITION BY "+partition+"» ORDER BY «"+order+"» «||DESC|NULLS FIRST»")
	frame := "«|ROWS UNBOUNDED PRECEDING|ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING|ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING»"
	return strings.ReplaceAll(fill(d,
		"«sum|avg|min|count»(@) OVER ("+keys+" "+frame+")",
		"«sum|max»(@) OVER («|PARTITION BY "+partition+"|ROWS UNBOUNDED PRECEDING»)",
		"«rank|dense_rank|row_number|row_number|cume_dist»() OVER ("+keys+")",
		"«lag(@)|lead(@, 2, 0)|lag(@ IGNORE NULLS)|ntile(2)» OVER ("+keys+")",
		"«first_value(@)|last_value(@)|nth_value(@, 2)» OVER ("+keys+" "+frame+")",
		"«row_number()|lag(@)|count(*)» OVER ()",
		"sum(@) OVER (ORDER BY @ «RANGE BETWEEN 1 PRECEDING AND CURRENT ROW|GROUPS 1 PRECEDING EXCLUDE TIES»)",
	), "@", value)
}

// randomStage changes the rows of randomRows, and keeps their columns. Prices stay numbers that floats hold exactly.
func randomStage(d dice, t tables, q *engine.Frame) *engine.Frame {
	return t.db.SQL(fill(d,
		"SELECT * REPLACE (round(4 * "+randomWindow(d, "Price", "Mo", "Dur|No|Price")+") / 4e0 AS Price) FROM q",
		"FROM q QUALIFY "+randomWindow(d, pick(d, "Price", "Dur"), "ID", "Dur|No|Price")+" «<= 1|> 1»",
		"SELECT DISTINCT ON («ID|Plan») * FROM q ORDER BY «Dur|Price DESC»",
		"FROM q «INTERSECT|EXCEPT|INTERSECT ALL|EXCEPT ALL» FROM q WHERE «Dur > 2|Price > 0.5»",
		"FROM q WHERE Dur > 3 OR «ID IN|Dur NOT IN|Dur > ALL» (SELECT ID FROM members WHERE «Price > 0.5|Zip = 1»)",
		"FROM q WHERE Mo = 'Jan' OR «|NOT» EXISTS (FROM members m WHERE m.Zip = q.Zip AND «m.Price > q.Price|m.ID <> q.ID»)",
		"SELECT * REPLACE (Price «+|*» (SELECT «max|sum»(Price) FROM members m WHERE m.ID «=|<» q.Dur) AS Price) FROM q",
		"SELECT q.* REPLACE (best AS Price) FROM q LEFT JOIN LATERAL "+
			"(SELECT m.Price AS best FROM members m WHERE m.ID <= q.Dur ORDER BY «m.Price DESC|m.ID, m.Price» LIMIT «1|2») ON «true|best > 0»",
	), engine.Tables{"q": q, "members": t.members})
}

// besideRows makes a query over one table read q too, which always has variables.
func besideRows(text string) string {
	return "SELECT *, (SELECT count(*) FROM q) AS n FROM (" + text + ")"
}

// randomForms has, for each kind of query, a maker of its text over the rows q.
var randomForms = []struct {
	feature string
	text    func(d dice) string
}{
	{"window over groups", func(d dice) string {
		return fill(d, "SELECT Mo, Plan, sum(Dur * Price) AS x, "+randomWindow(d, "x", "Plan", "Mo|x|count(*)")+" AS y FROM q GROUP BY Mo, Plan",
			"SELECT Mo, sum(Price) / sum(sum(Price)) OVER () AS share, sum(Price) - lag(sum(Price)) OVER (ORDER BY Mo) AS change FROM q GROUP BY Mo",
			"SELECT Zip, Mo, sum(Price) AS x FROM q GROUP BY ALL QUALIFY "+randomWindow(d, "x", "Zip", "Mo|x")+" <= 1")
	}},
	{"window over rows", func(d dice) string {
		return fill(d, "SELECT No, Price, "+randomWindow(d, pick(d, "Price", "Dur"), "Mo", "Dur|No|Price")+" AS y FROM «q|q|(FROM q ORDER BY Price)»")
	}},
	{"window in the order of a source", func(d dice) string {
		return besideRows(fill(d,
			"SELECT No, "+randomWindow(d, "Dur", "Mo", "Dur|No")+" AS y FROM calls",
			"SELECT No, "+randomWindow(d, "Dur", "Mo", "Dur|No")+" AS y FROM (FROM calls, unnest(Items) AS u(it) WHERE it.Amount > 0 UNION ALL BY NAME FROM calls)",
			"SELECT Plan, "+randomWindow(d, "Price", "Plan", "Price|Plan")+" AS y FROM plans",
			"SELECT ID, "+randomWindow(d, "ID", "Plan", "Zip|Plan")+" AS y FROM cust"))
	}},
	{"rollup", func(d dice) string {
		return fill(d, "SELECT Mo, Plan, grouping(Mo, Plan) AS g, «sum(Dur * Price)|avg(Price)|count(*)|avg(Fee)|count(DISTINCT ID)|max(Price)» AS x"+
			"«|, rank() OVER (PARTITION BY grouping(Plan) ORDER BY sum(Price)) AS y» FROM q "+
			"GROUP BY «ROLLUP (Mo, Plan)|CUBE (Mo, Plan)|GROUPING SETS (Mo, Plan)» «||HAVING sum(Price) > 0»")
	}},
	{"set operation", func(d dice) string {
		operation := " «INTERSECT|EXCEPT|INTERSECT ALL|EXCEPT ALL» "
		return fill(d, "SELECT Plan FROM q"+operation+"SELECT Plan FROM «cust|plans|q WHERE Price > 0.5»", "SELECT Price FROM plans"+operation+"SELECT Price FROM q")
	}},
	{"subquery", func(d dice) string {
		return fill(d, "SELECT ID, «ID IN|ID < ANY|ID >= ALL» (SELECT Dur FROM q WHERE Price > 0.5) AS x FROM cust",
			"SELECT ID, (ID, Zip) IN (SELECT ID, Zip FROM q WHERE Price > 0) AS x FROM cust",
			"SELECT ID, (SELECT «sum(Price)|count(*)|min(Price)» FROM q WHERE q.ID «=|<» c.ID) AS x FROM cust c",
			"SELECT c.ID, x FROM cust c, LATERAL (SELECT Dur * Price AS x FROM q WHERE q.Zip = c.Zip ORDER BY x DESC LIMIT 2)",
			"SELECT Mo, (SELECT count(*) FROM q WHERE q.Price < g.x) AS n FROM (SELECT Mo, sum(«Price|Dur / 4») AS x FROM q GROUP BY Mo) g",
			"SELECT No, (SELECT count(*) FROM q WHERE q.Price < g.x) AS n FROM (SELECT No, sum(Dur / 4) OVER (ORDER BY No) AS x FROM calls) g",
			"SELECT Mo, sum(Price) AS x FROM q GROUP BY Mo HAVING Mo = 'Jan' OR x > ALL (SELECT Price FROM plans WHERE Price IS NOT NULL)")
	}},
	{"ordered aggregate", func(d dice) string {
		call := "«string_agg(Plan, '' ORDER BY Price, Plan)|arg_max(No, Price)|first(Price)|list(No ORDER BY Price DESC)|median(Price)|mode(Plan)|" +
			"last(Dur) FILTER (WHERE Price > 0)|string_agg(DISTINCT Plan)» AS x"
		return fill(d, "SELECT Mo, sum(Price) AS total, "+call+" FROM «q|(FROM q ORDER BY Price)» GROUP BY Mo",
			besideRows("SELECT «string_agg(Plan)|first(Plan)|arg_min(ID, Zip)» AS x FROM cust"),
			"PIVOT (SELECT Mo, Plan, Price FROM q) ON Mo IN ('Jan', 'Feb') USING sum(Price) GROUP BY Plan")
	}},
	{"table function or join by order", func(d dice) string {
		return fill(d, "SELECT i, sum(Price) AS x FROM range(1, 6, 2) r(i) LEFT JOIN q ON Dur «=|<=» i GROUP BY i",
			"SELECT No, i FROM q, generate_series(1, «Dur // 2|ceil(least(Price, 2))::INT») r(i) WHERE Price IS NOT NULL",
			"SELECT c.ID, q.Price FROM cust c ASOF «|LEFT» JOIN (SELECT DISTINCT Price FROM q) q ON c.ID >= q.Price",
			"SELECT name, sum(value) AS x FROM (UNPIVOT (SELECT Mo, Price, Dur * Price AS cost FROM q) ON Price, cost) GROUP BY name",
			"WITH RECURSIVE r(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM r WHERE i < 4) SELECT i, sum(Price) AS x FROM r JOIN q ON Dur > i GROUP BY i")
	}},
	{"fallback", func(d dice) string {
		return fill(d, "SELECT Mo, «product(Price)|bit_or(Dur)|sum(cbrt(Price))|format('{}', sum(Price) + 1000)» AS x FROM q GROUP BY Mo",
			"SELECT Mo, «max(to_days(Dur)) FILTER (WHERE Price > 0)|INTERVAL 1 HOUR * count(*)|json_object('n', count(*))» AS x FROM q GROUP BY Mo",
			"SELECT No, «list_reduce([Price, Dur], lambda a, b: a + b)|list_transform(Items, lambda it, i: it.Amount * i * Price)» AS x FROM q",
			"SELECT No, «atan(Price)|printf('%.2f', Price + 1000)|even(Price)» AS x FROM q WHERE «cosh(Price) > 1.2|gcd(Dur, 2) = 1»")
	}},
}
