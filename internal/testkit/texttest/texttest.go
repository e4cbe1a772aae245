// Package texttest runs the text tests that lie beside the rules, and prints plans for them. docs/development.md gives their form.
package texttest

import (
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// unstable matches what differs between checkouts: the place of a call, and the folder of the tables.
var unstable = regexp.MustCompile(`texttest\.go, line \d+: |[^(\n]*/texttest/testdata/`)

// Run gives each case under testdata to a command, with a function that reads a query. The command "let NAME" names a query.
func Run(t *testing.T, command func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string) {
	db, folder := testengine.Embedded(t), manual.Checkout("internal/testkit/texttest/testdata")
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		tables := engine.Tables{"orders": db.Read(folder + "/orders.jsonl"), "customers": db.Read(folder + "/customers.jsonl")}
		tables["gorows"] = db.From([]engine.Row{{"n": 1, "s": "it's"}, {"n": nil, "s": `a\b`}})
		query := func(text string) *lazy.Frame { return (*lazy.Frame)(Read(db, tables, text)) }
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			if d.Cmd == "let" {
				tables[d.CmdArgs[0].Key] = Read(db, tables, d.Input)
				return ""
			}
			return unstable.ReplaceAllString(command(t, d, query), "")
		})
	})
}

// Read takes a table's name or SQL, and then a builder on each line that starts with a dot, with "; " between its arguments.
func Read(db *engine.Session, tables engine.Tables, text string) *engine.Frame {
	steps := strings.Split(text, "\n.")
	f := tables[steps[0]]
	if f == nil {
		f = db.SQL(steps[0], tables)
	}
	for _, step := range steps[1:] {
		name, rest, _ := strings.Cut(step, " ")
		texts := strings.Split(rest, "; ")
		switch name {
		case "Parameterize": // the last argument names the one family
			f = whatif.Parameterize(f, texts[0], texts[1], whatif.Defaults{texts[2]: 1})
		case "Limit":
			n, _ := strconv.Atoi(rest)
			f = f.Limit(n)
		case "GroupBy": // the last argument has the aggregates, with " & " between them
			f = f.GroupBy(texts[:len(texts)-1]...).Agg(strings.Split(texts[len(texts)-1], " & ")...)
		case "Optional":
			f = whatif.Optional(f, rest)
		case "Choice":
			f = whatif.Choice(f, texts[0], texts[1], texts[2], texts[3])
		default:
			var args []reflect.Value
			for _, text := range texts {
				args = append(args, reflect.ValueOf(text))
			}
			if strings.HasSuffix(name, "Join") || name == "Union" {
				args[0] = reflect.ValueOf(tables[texts[0]])
			}
			f = reflect.ValueOf(f).MethodByName(name).Call(args)[0].Interface().(*engine.Frame)
		}
	}
	return f
}

// Exprs prints expressions. A cast that the user did not write has a tilde.
func Exprs(exprs ...*plan.Expr) string {
	var all []string
	for _, e := range exprs {
		text := string(e.Op) + "(" + map[bool]string{true: "distinct "}[e.Distinct] + Exprs(e.Args...) + ")"
		switch {
		case e.Op == plan.OpColumn:
			text = e.Name
		case e.Op == plan.OpLiteral && e.Type.Kind == types.KindText && e.Value != nil:
			text = strconv.Quote(e.Value.(string))
		case e.Op == plan.OpLiteral:
			text = types.Format(e.Value, e.Type)
		case e.Op == plan.OpField:
			text = Exprs(e.Args...) + "." + e.Name
		case plan.IsBuiltin(e):
			text = "builtin " + e.Name + "(" + Exprs(e.Args...) + ")"
		case e.Op == plan.OpVariable:
			text = e.Name + "[" + Exprs(e.Args...) + "]"
		case e.Op == plan.OpLambda:
			text = e.Name + " -> " + Exprs(e.Args...)
		case e.Op == plan.OpCast || e.Op == plan.OpTryCast:
			text = fmt.Sprintf("%s(%s as %s)", map[bool]plan.Op{false: e.Op, true: "~"}[e.Implicit], Exprs(e.Args...), e.Type)
		case len(e.Args) == 2 && (e.Op[0] < 'a' || e.Op == "||" || e.Op == plan.OpAnd || e.Op == plan.OpOr):
			text = fmt.Sprintf("(%s %s %s)", Exprs(e.Args[0]), e.Op, Exprs(e.Args[1]))
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

// Plan prints each operator with its expressions, and its inputs indented below it.
func Plan(node plan.Node, indent string) string {
	var detail string
	if join, ok := node.(*plan.Join); ok {
		detail = map[bool]string{false: join.Type.String(), true: "not in"}[join.Type == plan.NotIn]
	} else if scan, ok := node.(*plan.Scan); ok {
		detail = scan.Source.Table()
	}
	text := indent + strings.TrimSpace(reflect.TypeOf(node).Elem().Name()+" "+strings.TrimSpace(detail+" "+Exprs(node.Exprs()...))) + "\n"
	for _, input := range node.Inputs() {
		text += Plan(input, indent+"  ")
	}
	return text
}
