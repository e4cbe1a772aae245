// Package builtin makes the calls that the catalogue does not cover, with the types that DuckDB's own binder gives them.
//
// Read builtin.go first. names.go says which functions there are, and which of them a query may not call.
package builtin

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	_ "github.com/duckdb/duckdb-go/v2" // the driver that holds the binder
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Call applies one of DuckDB's functions, or a form such as plan.OpCase, to arguments as they are. The name is in lower case.
func Call(name string, args ...*plan.Expr) (*plan.Expr, error) {
	return plan.CallBy(binder{}, name, args...)
}

type binder struct{}

func (binder) Call(name string, args ...*plan.Expr) (*plan.Expr, error) {
	op, err := opOf(name)
	if err != nil {
		return nil, err
	}
	args = lists.Map(args, (*plan.Expr).Uncast)
	t, err := typeOf(plan.Builtin(binder{}, op, name, args, types.Null))
	if err != nil {
		return nil, err
	}
	return plan.Builtin(binder{}, op, name, args, t), nil
}

// trial spells a call, and a FROM clause of one row for it. The arguments that pass a test are written out, and each of the others is a NULL.
func trial(call *plan.Expr, written func(*plan.Expr) bool) (spelt, from string, err error) {
	columns := []string{"NULL"}
	var standIn func(*plan.Expr) *plan.Expr
	standIn = func(arg *plan.Expr) *plan.Expr {
		switch {
		case arg.Op == plan.OpNamed:
			return plan.Named(arg.Name, standIn(arg.Args[0]))
		case plan.IsError(arg):
			failing := *arg
			failing.Args = []*plan.Expr{standIn(plan.Column{Type: types.Text}.Ref())}
			return &failing
		case written(arg):
			return arg
		}
		name := "argument" + strconv.Itoa(len(columns))
		columns = append(columns, quote.Typed(nil, arg.Type)+" AS "+name)
		return plan.Column{Name: name, Type: arg.Type}.Ref()
	}
	probe := *call
	probe.Args = lists.Map(call.Args, standIn)
	spelt, err = ducksql.Builtin(&probe, func(_ plan.ID, name string) string { return quote.Name(name) })
	return spelt, " FROM (SELECT " + strings.Join(columns, ", ") + ")", err
}

// typeOf writes constant arguments out, since many functions take their type from one.
func typeOf(call *plan.Expr) (*types.Type, error) {
	spelt, from, err := trial(call, func(arg *plan.Expr) bool { return len(arg.Reads()) == 0 && !arg.Has(varies) })
	if err != nil {
		return nil, err
	}
	t, err := describe("SELECT " + spelt + from)
	if err != nil || plan.IsAggregate(call) || plan.IsError(call) || !t.Has(func(part *types.Type) bool { return part.Native == types.Int32 }) {
		return t, err
	}
	// DESCRIBE says INTEGER for the type of NULL as well. Neither it nor typeof computes the call.
	if exact, err := ask("SELECT typeof(" + spelt + "), NULL" + from); err == nil {
		return exact, nil
	}
	return t, nil
}

// ConstantsFit reports whether the literals in a comparison or another form convert as they must. DuckDB binds day > 'soon', and
// fails only at the first row, with no place in the text.
func ConstantsFit(call *plan.Expr) bool {
	if !ducksql.IsForm(call.Name) {
		return true
	}
	spelt, from, _ := trial(call, func(arg *plan.Expr) bool { return arg.Op == plan.OpLiteral }) // it was spelt once before
	_, err := ask("SELECT 'BOOLEAN', (" + spelt + ")::VARCHAR" + from)
	return err == nil
}

// varies reports whether an expression that reads no column is still no constant. The clock counts, so that answers can be kept.
func varies(e *plan.Expr) bool {
	return plan.IsAggregate(e) || plan.IsRandom(e) || plan.IsError(e) || e.Op == plan.OpVariable || e.Op == plan.OpNow
}

// United returns the type that DuckDB gives a column of a UNION whose sides have these types.
func United(sides ...*types.Type) (*types.Type, error) {
	selects := lists.Map(sides, func(t *types.Type) string { return "SELECT " + ducksql.Argument(quote.Typed(nil, t), t) })
	return describe(strings.Join(selects, " UNION ALL "))
}

// database holds no data and can reach none. It is apart from the parser's, so that a query without such calls never starts it.
var database = sync.OnceValues(func() (*sql.DB, error) {
	db, err := sql.Open("duckdb", ducksql.Source+"&threads=1&enable_external_access=false&disable_database_invalidation=true")
	if err == nil {
		_, err = db.Exec("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL max_expression_depth = 10000; SET GLOBAL memory_limit = '256MB'")
	}
	if err != nil {
		return nil, fmt.Errorf("starting DuckDB's binder: %w", err)
	}
	return db, nil
})

type answer struct {
	t   *types.Type
	err error
}

// answers remembers recent types, since a frame is planned anew for each action and each repair.
var answers, _ = lru.New[string, answer](4096) // fails only for a size below 1

// largestKept bounds the bytes of a statement that answers takes.
const largestKept = 16 << 10

// describe returns the type of a query's one column.
func describe(query string) (*types.Type, error) {
	return ask("SELECT column_type, NULL FROM (DESCRIBE " + query + ")")
}

// ask runs a query of two columns, and reads the first as a type.
func ask(query string) (*types.Type, error) {
	a, ok := answers.Get(query)
	if ok {
		return a.t, a.err
	}
	db, err := database()
	if err != nil {
		return nil, err
	}
	var name string
	if err := db.QueryRow(query).Scan(&name, new(any)); err != nil {
		a.err = reworded(err)
	} else {
		a.t, a.err = quote.ParseType(name)
	}
	if len(query) <= largestKept {
		answers.Add(query, a)
	}
	return a.t, a.err
}

// mostCandidates is the most signatures that a message lists.
const mostCandidates = 6

// reworded keeps what DuckDB says of the call, and drops what it says of the statement around it.
func reworded(err error) error {
	message, _, _ := strings.Cut(err.Error(), "\n\nLINE ")
	if _, rest, ok := strings.Cut(message, " Error: "); ok {
		message = rest
	}
	message = strings.NewReplacer("STRING_LITERAL", "VARCHAR", "INTEGER_LITERAL", "INTEGER").Replace(message)
	lines := slices.DeleteFunc(lists.Map(strings.Split(message, "\n"), strings.TrimSpace), func(line string) bool { return line == "" })
	if _, call, ok := strings.Cut(lines[0], "name and argument types '"); ok && len(lines) > 2 {
		call, _, _ = strings.Cut(call, "'. ")
		candidates := lists.Map(lines[2:], func(line string) string { return strings.Split(line, " -> ")[0] })
		if len(candidates) > mostCandidates {
			candidates = append(candidates[:mostCandidates], "others")
		}
		return fmt.Errorf("there is no %s; cast an argument to fit one of %s", call, strings.Join(candidates, ", "))
	}
	return errors.New(strings.Join(lines, " "))
}
