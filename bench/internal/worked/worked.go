// Package worked holds six TPC-H queries with known faults, flat and with line items nested in orders. Read
// worked.go first.
package worked

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// Case is one faulty query.
type Case struct {
	Number int
	Nested bool
	// Question is about a row that the correct query gives at scale factor 1.
	Question string
	// Blamed has, for each operator of the explanation that must be listed, its kind and a part of its text.
	Blamed [][2]string

	unlimited string
	faults    []string // pairs of right and wrong text
}

// Cases lists each query flat, then nested.
func Cases() []Case {
	var cases []Case
	for _, c := range []Case{
		{Number: 1, Question: `{avg_disc: > 0.045}`, Blamed: [][2]string{{"Agg", "avg("}}, faults: []string{"l_discount) AS avg", "l_tax) AS avg"}},
		{
			Number: 3, Question: `{l_orderkey: 4986467}`, Blamed: [][2]string{{"Where", "c_mktsegment"}, {"Where", "l_commitdate"}},
			unlimited: "LIMIT 10", faults: []string{"BUILDING", "HOUSEHOLD", "l_shipdate", "l_commitdate"},
		},
		{
			Number: 4, Question: `{o_orderpriority: "3-MEDIUM", order_count: 10410}`, Blamed: [][2]string{{"Where", "l_shipdate"}},
			faults: []string{"l_commitdate", "l_shipdate"},
		},
		{
			Number: 6, Question: `{revenue: > 123141078 and < 123141079}`, Blamed: [][2]string{{"Where", "l_tax"}},
			faults: []string{"l_discount BETWEEN", "l_tax BETWEEN"},
		},
		{
			Number: 10, Question: `{c_custkey: 61402, revenue: > 5781 and < 5782}`,
			Blamed:    [][2]string{{"Where", "o_orderdate"}, {"Where", "l_returnflag"}, {"Agg", "l_tax"}},
			unlimited: "LIMIT 20", faults: []string{"'R'", "'N'", "1993", "1997", "l_discount", "l_tax"},
		},
		{
			Number: 13, Question: `{c_count: 0}`, Blamed: [][2]string{{"Join", "c_custkey"}},
			faults: []string{"LEFT OUTER JOIN", "JOIN", "LEFT JOIN", "JOIN", "CASE WHEN len(placed) > 0 THEN placed ELSE [NULL] END", "placed"},
		},
	} {
		nested := c
		if nested.Nested = true; c.Number == 13 {
			nested.Blamed = [][2]string{{"Explode", "c_orders"}}
		}
		cases = append(cases, c, nested)
	}
	return cases
}

// Form lists the nested cases, or the flat ones.
func Form(nested bool) []Case {
	return slices.DeleteFunc(Cases(), func(c Case) bool { return c.Nested != nested })
}

func (c Case) String() string {
	if c.Nested {
		return fmt.Sprintf("Q%d nested", c.Number)
	}
	return fmt.Sprintf("Q%d", c.Number)
}

// Tables reads the TPC-H tables in a folder.
func Tables(db *engine.Session, dir string) engine.Tables {
	tables := engine.Tables{}
	for _, table := range tpch.Tables {
		tables[table] = db.Read(tpch.Path(dir, table))
	}
	return tables
}

// Queries returns the correct query and the faulty one, over the data in a folder.
func (c Case) Queries(db *engine.Session, dir string) (right, faulty *engine.Frame) {
	tables := Tables(db, dir)
	text := tpch.Query(c.Number)
	if c.Nested {
		text = tpch.NestedQuery(c.Number)
	}
	return db.SQL(c.whole(text), tables), db.SQL(c.spoilt(text), tables)
}

func (c Case) whole(text string) string {
	return strings.TrimSuffix(strings.TrimSpace(text), c.unlimited)
}

func (c Case) spoilt(text string) string {
	return strings.NewReplacer(c.faults...).Replace(c.whole(text))
}

// Bare returns the faulty query for bare DuckDB.
func (c Case) Bare(dir string) string { return OverFiles(c.spoilt(bareText(c.Number, c.Nested)), dir) }

// Ask makes a question like Question for data of any scale, from a row of the correct result.
func (c Case) Ask(ctx context.Context, db *engine.Session, dir string) (*whynot.Tree, error) {
	sought, _ := c.Queries(db, dir)
	switch c.Number {
	case 3: // an order that both faults lose
		sought = sought.AntiJoin(db.Read(tpch.Path(dir, "lineitem")).Where("l_commitdate > '1995-03-15'"), "l_orderkey")
	case 4:
		sought = sought.Where("o_orderpriority = '3-MEDIUM'")
	case 1, 13:
		return whynot.Pattern(c.Question), nil
	}
	rows, err := sought.Limit(1).Collect(ctx)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no row to ask about", c)
	}
	row := rows[0]
	if c.Number == 4 {
		return whynot.Pattern(`{o_orderpriority: "3-MEDIUM", order_count: $1}`, row["order_count"]), nil
	}
	revenue := row["revenue"].(engine.Decimal).Float64()
	return map[int]*whynot.Tree{
		3:  whynot.Pattern(`{l_orderkey: $1}`, row["l_orderkey"]),
		6:  whynot.Pattern(`{revenue: > $1 and < $2}`, revenue-0.5, revenue+0.5),
		10: whynot.Pattern(`{c_custkey: $1, revenue: > $2 and < $3}`, row["c_custkey"], revenue-0.5, revenue+0.5),
	}[c.Number], nil
}

// Report asks a question of the faulty query, with all the alternatives.
func (Case) Report(ctx context.Context, faulty *engine.Frame, missing *whynot.Tree, opts ...whynot.Option) (*whynot.Report, error) {
	opts = append(opts, whynot.Alternatives("l_discount", "l_tax"), whynot.Alternatives("l_shipdate", "l_commitdate", "l_receiptdate"))
	return whynot.Explain(ctx, faulty, missing, opts...)
}

// Explain asks a question of the faulty query. It returns the rank of the right explanation, from 1, and fails if that
// is not listed.
func (c Case) Explain(ctx context.Context, faulty *engine.Frame, missing *whynot.Tree, opts ...whynot.Option) (int, error) {
	report, err := c.Report(ctx, faulty, missing, opts...)
	if err != nil {
		return 0, err
	}
	for i, e := range report.Explanations {
		if slices.EqualFunc(e.Operators, c.Blamed, func(op whynot.Operator, want [2]string) bool {
			return op.Kind == want[0] && strings.Contains(op.Text, want[1])
		}) {
			return i + 1, nil
		}
	}
	return 0, fmt.Errorf("%s: %v is not listed:\n%s", c, c.Blamed, report)
}
