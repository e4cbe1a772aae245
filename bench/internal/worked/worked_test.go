package worked_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/bench/internal/worked"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/tpch"
)

// question restates a case's question for the slice, with values from the correct query's result.
func question(t *testing.T, db *engine.Session, c worked.Case, right *engine.Frame) *whynot.Tree {
	first := func(q *engine.Frame) engine.Row {
		rows, err := q.Limit(1).Collect(t.Context())
		require.NoError(t, err)
		require.Len(t, rows, 1)
		return rows[0]
	}
	switch c.Number {
	case 3: // an order that both faults lose
		committed := db.Read(tpch.Path(tpch.Slice(t), "lineitem")).Where("l_commitdate > '1995-03-15'")
		return whynot.Pattern(`{l_orderkey: $1}`, first(right.AntiJoin(committed, "l_orderkey"))["l_orderkey"])
	case 4:
		return whynot.Pattern(`{o_orderpriority: "3-MEDIUM", order_count: $1}`, first(right.Where("o_orderpriority = '3-MEDIUM'"))["order_count"])
	case 6:
		revenue := first(right)["revenue"].(engine.Decimal).Float64()
		return whynot.Pattern(`{revenue: > $1 and < $2}`, revenue-0.5, revenue+0.5)
	case 10:
		row := first(right)
		revenue := row["revenue"].(engine.Decimal).Float64()
		return whynot.Pattern(`{c_custkey: $1, revenue: > $2 and < $3}`, row["c_custkey"], revenue-0.5, revenue+0.5)
	default:
		return whynot.Pattern(c.Question)
	}
}

func TestTheFaultyOperatorsAreListed(t *testing.T) {
	db, err := engine.Open()
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	for _, c := range worked.Cases() {
		t.Run(c.String(), func(t *testing.T) {
			right, faulty := c.Queries(db, tpch.Slice(t))
			missing := question(t, db, c, right)
			for _, opts := range [][]whynot.Option{nil, {whynot.Quick()}} {
				_, err := c.Explain(t.Context(), faulty, missing, opts...)
				require.NoError(t, err)
			}
		})
	}
}
