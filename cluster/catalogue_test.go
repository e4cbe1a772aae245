package cluster_test

// These tests hold the catalogue to the tables of edges_test.go, and need no cluster.

import (
	"database/sql"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

// eachGroup gives a test each group's expressions, and a Parquet file of its rows with the arguments a, b and c.
func eachGroup(t *testing.T, test func(t *testing.T, db *engine.Session, path string, exprs []string)) {
	db := testengine.Embedded(t)
	for _, group := range slices.Sorted(maps.Keys(expressions)) {
		t.Run(group, func(t *testing.T) {
			e, path := newEdges(t, db, strings.Fields(group)), filepath.Join(t.TempDir(), "edges.parquet")
			require.NoError(t, e.values(db.From(e.rows)).Write(t.Context(), path))
			test(t, db, path, strings.Split(strings.TrimSpace(expressions[group]), "\n"))
		})
	}
}

// TestTheTraitsHold looks at every call in every expression. One that is said not to fail must not where its arguments do not, and
// a strict one must give NULL for NULL.
func TestTheTraitsHold(t *testing.T) {
	eachGroup(t, func(t *testing.T, db *engine.Session, path string, exprs []string) {
		frame := (*lazy.Frame)(db.Read(path).Select(each("EXPR AS v#", exprs)...))
		root, err := frame.Plan(t.Context())
		require.NoError(t, err)
		var claims []string
		var broken []plan.Item
		claim := func(text string, breaks *plan.Expr) {
			claims, broken = append(claims, text), append(broken, plan.Compute(fmt.Sprint("c", len(claims)), plan.Must("bool_or", breaks)))
		}
		works := func(values ...*plan.Expr) *plan.Expr {
			return plan.Must(plan.OpIsNotNull, plan.Must("try", plan.Tuple(values...)))
		}
		null := func(e *plan.Expr) *plan.Expr { return plan.Must("try", plan.Must(plan.OpIsNull, e)) }
		var visit func(text string, e *plan.Expr)
		visit = func(text string, e *plan.Expr) {
			if len(e.Reads()) == 0 || len(e.Args) == 0 || e.Op == plan.OpLambda {
				return
			}
			args := slices.DeleteFunc(slices.Clone(e.Args), func(arg *plan.Expr) bool { return arg.Op == plan.OpLambda })
			if e.Fails() == plan.Never && len(args) == len(e.Args) {
				claim(fmt.Sprintf("%s never fails in %s", e.Op, text), plan.And(works(args...), plan.Must(plan.OpNot, works(e))))
			}
			for i, arg := range args {
				if is := e.Function().Is; is.Any(plan.Strict) || is.Any(plan.StrictInFirst) && i == 0 {
					claim(fmt.Sprintf("%s is strict in argument %d of %s", e.Op, i+1, text), plan.And(null(arg), plan.Must(plan.OpNot, null(e))))
				}
				visit(text, arg)
			}
		}
		for i, e := range root.Exprs() {
			visit(exprs[i], e)
		}
		totals, err := plan.NewAggregate(plan.Origin{}, root.Inputs()[0], nil, broken)
		require.NoError(t, err)
		rows, err := frame.Session().Fetch(t.Context(), totals)
		require.NoError(t, err)
		for i, breaks := range rows[0] {
			assert.NotEqual(t, true, breaks, "it is untrue that %s", claims[i])
		}
	})
}

// TestFunctionsMeanWhatDuckDBMeans runs the same text in a DuckDB that has no plan before it.
func TestFunctionsMeanWhatDuckDBMeans(t *testing.T) {
	bare, err := sql.Open("duckdb", "")
	require.NoError(t, err)
	defer func() { require.NoError(t, bare.Close()) }()
	_, err = bare.Exec("SET GLOBAL TimeZone = 'UTC'")
	require.NoError(t, err)
	eachGroup(t, func(t *testing.T, db *engine.Session, path string, exprs []string) {
		ours := filepath.Join(t.TempDir(), "ours.parquet")
		require.NoError(t, db.Read(path).Select(append(each("try(EXPR) AS v#", exprs), "n")...).Write(t.Context(), ours))
		for i, expr := range exprs {
			if slices.ContainsFunc(departures, func(part string) bool { return strings.Contains(expr, part) }) {
				continue
			}
			// Where some rows fail, DuckDB's try can give the others unset bytes. So it is kept to the rows that should be NULL.
			var differences sql.NullString
			err := bare.QueryRow(fmt.Sprintf(`SELECT min(concat(edges, ' gives ', v%d::VARCHAR, ' and not ', v::VARCHAR)) FILTER (v IS DISTINCT FROM v%[1]d)
				FROM (SELECT edges, v%[1]d, CASE WHEN v%[1]d IS NULL THEN try(%[2]s) ELSE %[2]s END AS v FROM %[3]s AS edges JOIN %[4]s USING (n))`, i, expr, quote.Text(path), quote.Text(ours))).Scan(&differences)
			if err == nil || !strings.Contains(err.Error(), "No function matches") { // it takes some integers only in 32 bits
				assert.NoError(t, err, expr)
				assert.Empty(t, differences.String, expr)
			}
		}
	})
}

// departures marks the expressions whose result in DuckDB is not defined, or is an error here.
var departures = []string{
	"list_distinct", // its order
	"round(a, -1)",  // it wraps round
	"list_sum",      // it has 128 bits
	"%n",            // it leaves bytes unset
}
