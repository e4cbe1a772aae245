package planner_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

// onSpark returns the pair with a cluster for its session.
func (p pair) onSpark(t *testing.T) pair {
	moved := pair{db: testengine.Spark(t), tables: engine.Tables{}, bare: p.bare}
	for name, table := range p.tables {
		moved.tables[name] = moved.db.Read((*lazy.Frame)(table).Call().Texts[0])
	}
	return moved
}

func TestRandomStatementsOnSpark(t *testing.T) {
	p := small(t).onSpark(t)
	for seed, compared := uint64(0), 0; compared < testengine.Sample(12); seed++ {
		text, _, ordered := (&writer{Rand: rand.New(rand.NewPCG(seed, 0))}).query(2)
		q := p.db.SQL(text, p.tables)
		if root, err := (*lazy.Frame)(q).Plan(t.Context()); err != nil {
			continue
		} else if _, err := plan.Result(root); err != nil {
			continue
		}
		if _, err := p.bare.Exec(text); err == nil {
			p.agree(t, q, text, ordered)
			compared++
		}
	}
}

// The usual sample has the queries with subqueries of each kind, and a nested one.
func TestTPCHOnSpark(t *testing.T) {
	p := benchmarkTables(t, tpch.Slice(t)).onSpark(t)
	flat, nested := []int{1, 16, 22}, []int{13}
	if testengine.Sample(1) > 1 {
		flat, nested = nil, tpch.Nested
		for n := range tpch.Queries {
			flat = append(flat, n+1)
		}
	}
	for _, n := range flat {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) { p.agree(t, p.db.SQL(tpch.Query(n), p.tables), tpch.Query(n), true) })
	}
	for _, n := range nested {
		t.Run(fmt.Sprint("nested Q", n), func(t *testing.T) { p.agree(t, p.db.SQL(tpch.NestedQuery(n), p.tables), tpch.Query(n), true) })
	}
}
