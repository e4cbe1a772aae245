package whynot_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// payment is a row in which each V is a power of two, so that a sum of those tells which rows made it.
type payment struct {
	A, B, C, D, V int
	State         string
}

// payments gives the table p, and the sum and the count of the rows that pass a test.
func payments(db *engine.Session, passes func(payment) bool) (tables engine.Tables, sum, count int) {
	var rows []payment
	for i := range 30 {
		row := payment{i * 7 % 11, i * 5 % 13, i * 3 % 7, i % 6, 1 << i, []string{"paid", "open", "cancelled", "sent"}[i%4]}
		if rows = append(rows, row); passes(row) {
			sum, count = sum+row.V, count+1
		}
	}
	return engine.Tables{"p": db.From(rows)}, sum, count
}

func TestOneConstantIsTunedForEachNumber(t *testing.T) {
	db := open(t)
	const query = "SELECT sum(V) AS total, count(*) AS n FROM p WHERE A > 2 AND B < 11"
	tables, sum, count := payments(db, func(p payment) bool { return p.A > 5 && p.B < 7 })
	report := explain(t, db.SQL(query, tables), fmt.Sprintf("{total: %d}", sum))
	assert.Empty(t, report.Explanations)
	assert.False(t, report.Complete)
	assert.Contains(t, report.String(), "only one constant was tuned for each number")

	report = explain(t, db.SQL(query, tables), fmt.Sprintf("{total: %d, n: %d}", sum, count))
	require.Len(t, report.Explanations, 1)
	assert.Len(t, report.Explanations[0].Repairs[0].Changes, 2)

	tables, sum, _ = payments(db, func(p payment) bool { return p.A > 5 })
	report = explain(t, db.SQL(query, tables), fmt.Sprintf("{total: %d}", sum))
	assert.Contains(t, report.String(), "A > 2 → A > 5; Where B < 11 → ", "a constant that lets all rows through is not tuned")
}

func TestAllConditionsAreGivenUpBeforeTheBudgetEnds(t *testing.T) {
	db := open(t)
	tables, _, count := payments(db, func(payment) bool { return true })
	q := db.SQL("SELECT count(*) AS n FROM p WHERE A > 2 AND B < 11 AND C > 0 AND D < 5 AND State <> 'open'", tables)
	report := explain(t, q, fmt.Sprintf("{n: %d}", count), whynot.Discover())
	assert.Contains(t, kinds(report), "{Where, Where, Where, Where, Where}")
}

func TestAnEqualityIsTurnedRound(t *testing.T) {
	db := open(t)
	for _, c := range []struct{ query, want string }{
		{"SELECT sum(V) AS total FROM p WHERE State = 'paid'", "State <> 'cancelled'"},
		{"SELECT sum(V) AS total FROM p WHERE State IN ('paid', 'void')", "State <> 'cancelled'"},
		{"SELECT sum(V) FILTER (State = 'paid') AS total FROM p", "State <> 'cancelled'"},
		{"SELECT sum(V) AS total FROM p WHERE State <> 'open'", "State = 'paid'"},
	} {
		tables, sum, _ := payments(db, func(p payment) bool {
			return p.State == "paid" || c.want != "State = 'paid'" && p.State != "cancelled"
		})
		assert.Contains(t, explain(t, db.SQL(c.query, tables), fmt.Sprintf("{total: %d}", sum)).String(), "→ "+c.want, c.query)
	}
}

func TestAFlagChangesTogetherWithATunedConstant(t *testing.T) {
	db := open(t)
	tables := engine.Tables{"t": db.SQL("SELECT i AS a, ['N', 'R', 'A'][1 + i % 3] AS flag, i * i AS v FROM range(30) r(i)", nil)}
	total := 0
	for i := 10; i < 30; i += 3 {
		total += i * i
	}
	report := explain(t, db.SQL("SELECT sum(v) AS total FROM t WHERE flag = 'N' AND a > 20", tables), fmt.Sprintf("{total: %d}", total))
	assert.Contains(t, report.String(), "flag = 'N' → flag = 'R'; Where a > 20 → a > 9")
}
