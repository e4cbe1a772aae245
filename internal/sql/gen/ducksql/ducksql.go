// Package ducksql is the dialect of the embedded engine, whose SQL gives a plan its meaning. Read ducksql.go first; files.go calls
// DuckDB's readers.
//
// A statement's shape can differ from the plan's, with the same rows.
//
//   - Inner and semi joins in a row: one `FROM`, which DuckDB orders by cost; a condition that can fail, such as a cast from
//     text, is tested after the joins before it
//   - A correlated aggregate or `EXISTS` over filtered rows: computed only for the keys of those rows
//   - An unordered part that a plan of over 300 nodes has twice, such as a CTE: computed once
//   - A grouping used twice, once for a total over all its groups: computed once
//
// The last three do not apply within a subquery that stays correlated in the statement, where DuckDB cannot read a shared
// table.
//
// DuckDB 1.5 can push a join's filter below a `LIMIT` and so keep the wrong rows. The generated SQL prevents that, and the
// session turns off two optimisers with known faults, `common_subplan` and `window_self_join`.
package ducksql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Source names a database in memory that downloads and loads no extensions. The dialect needs none.
const Source = "?autoinstall_known_extensions=false&autoload_known_extensions=false"

// Dialect is that of the embedded engine. Every expression that it writes has exactly the plan's type.
type Dialect struct {
	// Loaded names the tables that hold Go rows. Rows that are not among them are written out in full.
	Loaded map[*source.Rows]string
	// Attached names what holds the columns of an attached table. It is given just the columns that are read. If it
	// is nil, the table goes by its own name.
	Attached func(*source.Attached) string
}

// Name quotes an identifier.
func (Dialect) Name(name string) string { return quote.Name(name) }

// Table returns a table expression whose columns are the source's fields.
func (d Dialect) Table(from source.Source) string {
	if kept, ok := from.(*source.Kept); ok {
		return quote.Name(kept.Name)
	}
	if r, ok := from.(*source.Range); ok {
		return "range(" + strconv.FormatInt(r.Count, 10) + ") AS series(id)"
	}
	if table, ok := from.(*source.Attached); ok {
		return d.attached(table)
	}
	rows, ok := from.(*source.Rows)
	if !ok {
		return Scan(from.(*source.File))
	}
	if table, loaded := d.Loaded[rows]; loaded {
		return quote.Name(table)
	}
	return gen.Values(rows, quote.Name, quote.Typed)
}

// Members unnests in the select list, which DuckDB runs some twenty times faster than a lateral join.
func (Dialect) Members(list string, outer bool) string {
	if outer {
		return "unnest(CASE WHEN len(" + list + ") > 0 THEN " + list + " ELSE [NULL] END)"
	}
	return "unnest(" + list + ")"
}

// Sealed materialises the rows. DuckDB 1.5 otherwise pushes a join's run-time filter below a LIMIT, and so, on some
// runs, keeps other rows than it should.
func (Dialect) Sealed(table string) string {
	return "(WITH limited AS MATERIALIZED (SELECT * FROM " + table + ") SELECT * FROM limited)"
}

// Fenced adds OFFSET 0, which skips no rows but keeps DuckDB from moving a filter into the table.
func (Dialect) Fenced(table string) string { return "(SELECT * FROM " + table + " OFFSET 0)" }

// Limit spells the clause that skips some rows and keeps the next.
func (Dialect) Limit(count, offset int64) string { return gen.LimitClause(count, offset) }

// Place numbers the rows in one thread.
func (Dialect) Place() string { return "row_number() OVER ()" }

// Scrambles holds for an operator with a long IN or the rows of a document. DuckDB turns those into joins, which lose the
// order of the rows.
func (Dialect) Scrambles(node plan.Node) bool {
	return slices.ContainsFunc(node.Exprs(), func(e *plan.Expr) bool {
		return e.Has(func(part *plan.Expr) bool { return part.Op == plan.OpIn && len(part.Args) > 5 || plan.ListsJSON(part) })
	})
}

// Watch is empty, since DuckDB notices a cancellation while it pairs rows.
func (Dialect) Watch() string { return "" }

// Recursive adds nothing.
func (Dialect) Recursive(*plan.Recursion, bool) string { return "" }

// Reshapes holds, since DuckDB orders joins by their cost.
func (Dialect) Reshapes() bool { return true }

// SortKey is the value itself.
func (Dialect) SortKey(value string, _ *types.Type, _ gen.Namer) string { return value }

// GroupKey is the value itself.
func (Dialect) GroupKey(value string, _ *types.Type) string { return value }

// Expr spells an expression.
func (d Dialect) Expr(e *plan.Expr, name gen.Namer) string {
	if plan.IsAggregate(e) {
		return d.aggregate(e, name, nil)
	}
	var args []string
	switch e.Op {
	case plan.OpColumn:
		return name(e.Column, e.Name)
	case plan.OpLambda:
		return d.lambda(e, name)
	case "try":
		if e.Has(plan.ListsJSON) { // DuckDB takes no subquery under TRY, which only analyses put there
			return d.Expr(e.Args[0], name)
		}
		e = triable(e)
	case plan.OpVariable:
		return quote.Typed(e.Value, e.Type)
	}
	for _, arg := range e.Args {
		args = append(args, d.Expr(arg, name))
	}
	spelt := duckExpr(e, args)
	if e.Op == "try" {
		return duckShielded(e, spelt, name)
	}
	return spelt
}

// lambda gives one list of parameters to the lambdas that stand directly in one another.
func (d Dialect) lambda(e *plan.Expr, name gen.Namer) string {
	var parameters []string
	for ; e.Op == plan.OpLambda; e = e.Args[0] {
		parameters = append(parameters, name(e.Column, e.Name))
	}
	return "lambda " + strings.Join(parameters, ", ") + ": " + d.Expr(e, name)
}

// duckShielded puts a try under a condition that always holds. DuckDB computes once a part that two columns share, and
// would take it out of the try to do so, but takes nothing out of a CASE.
func duckShielded(try *plan.Expr, spelt string, name gen.Namer) string {
	reads := try.Reads()
	for part := range try.All() {
		if part.Op == plan.OpColumn && slices.Contains(reads, part.Column) {
			column := name(part.Column, part.Name)
			return "(CASE WHEN " + column + " IS NULL OR " + column + " IS NOT NULL THEN " + spelt + " END)"
		}
	}
	return spelt
}

// duckExpr spells an expression, given the SQL of its arguments.
func duckExpr(e *plan.Expr, args []string) string {
	if e.Type.Kind == types.KindNull {
		return quote.Typed(nil, e.Type)
	}
	switch e.Op {
	case plan.OpLiteral:
		return quote.Typed(e.Value, e.Type)
	case plan.OpField:
		return "(" + args[0] + ")." + quote.Name(e.Name)
	case plan.OpCast, plan.OpTryCast:
		return castOf(e, args[0])
	}
	if e.RoundsToSingle() {
		for i, arg := range e.Args {
			args[i] = Shown(args[i], arg.Type)
		}
		return "CAST(" + duckCall(e, args) + " AS DOUBLE)"
	}
	call := duckCall(e, args)
	if e.Type.Kind == types.KindDecimal || e.Function().Is.Any(plan.Recast) {
		return "CAST(" + call + " AS " + quote.Type(e.Type) + ")"
	}
	return call
}

func duckCall(e *plan.Expr, args []string) string {
	if plan.IsBuiltin(e) {
		return duckBuiltin(e, args)
	}
	f := e.Function()
	if f.DuckDB != "" {
		var pairs []string
		for i, arg := range args {
			pairs = append(pairs, "@"+strconv.Itoa(i+1), arg)
		}
		return strings.NewReplacer(pairs...).Replace(f.DuckDB)
	}
	if at := map[plan.Op]int{"round": 1, "regexp_extract": 2, "regexp_extract_all": 2}[e.Op]; at > 0 && at < len(args) {
		args[at] += "::INTEGER"
	}
	if f.Is.Any(plan.Infix) {
		if e.Type.Kind == types.KindDate {
			args[1] += "::INTEGER"
		}
		return "(" + strings.Join(args, " "+strings.ToUpper(string(e.Op))+" ") + ")"
	}
	if special, ok := duckSpecial(e, args); ok {
		return special
	}
	return string(e.Op) + "(" + strings.Join(args, ", ") + ")"
}

// duckSpecial spells the expressions that have a syntax of their own, or that depend on their argument's type.
func duckSpecial(e *plan.Expr, args []string) (string, bool) {
	var first types.Kind
	if len(args) > 0 {
		first = e.Args[0].Type.Kind
	}
	switch e.Op {
	case plan.OpIn:
		return "(" + args[0] + " IN (" + strings.Join(args[1:], ", ") + "))", true
	case plan.OpLike, plan.OpILike:
		return "(" + args[0] + " " + strings.ToUpper(string(e.Op)) + " " + strings.Join(args[1:], " ESCAPE ") + ")", true
	case plan.OpCase:
		return gen.Case(args...), true
	case plan.OpStruct:
		return duckStruct(e.Type, args), true
	case "list_value":
		return "[" + strings.Join(args, ", ") + "]::" + quote.Type(e.Type), true
	case "length":
		return "cardinality(" + args[0] + ")", first == types.KindMap
	case "strftime": // DuckDB writes six digits for %n, and leaves three bytes unset
		format, constant := e.Args[1].Value.(string)
		return "strftime(" + args[0] + ", " + quote.Text(strings.NewReplacer("%%", "%%", "%n", "%f000").Replace(format)) + ")", constant
	case "substring": // DuckDB treats places outside the text otherwise once statistics show that it is all ASCII
		return "substring((" + args[0] + " || ''), " + strings.Join(args[1:], ", ") + ")", !gen.InsideOrAfter(e)
	case "round": // rounding an integer up to its tens can wrap round
		return "CAST(round(" + args[0] + "::DECIMAL(38,0), " + args[len(args)-1] + ") AS BIGINT)", first == types.KindInt && len(args) == 2
	case "list_distinct": // DuckDB's own keeps every NaN
		return "list_transform([list_sort(" + args[0] + ")], lambda l: list_filter(l, lambda m, i: m IS NOT NULL AND " +
			"(i = 1 OR m <> l[i - 1])))[1]", first == types.KindList
	case "floor", "ceil", "trunc":
		return args[0], first == types.KindInt
	default:
		return "", false
	}
}

func duckStruct(t *types.Type, values []string) string {
	fields := make([]string, len(values))
	for i, f := range t.Fields {
		fields[i] = quote.Name(f.Name) + ": " + values[i]
	}
	return "{" + strings.Join(fields, ", ") + "}"
}
