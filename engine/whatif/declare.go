// Package whatif answers what a query would give if its data were different, without running it again.
//
// [Parameterize], [Choice] and [Optional] mark what may vary. [Provision] runs the query once, and returns its result
// with polynomials in place of values. [Provenance.Eval] gives them values from a scenario.
//
// There is one law: Eval equals running the query on data modified by the scenario, including which rows exist, NULLs and
// counts. What cannot be promised is refused with [ErrUnanswerable].
//
// Read declare.go first, then provision.go and scenario.go.
package whatif

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/govalue"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
)

// Defaults names the variables of an expression, each with the value that it has until a scenario sets it.
type Defaults map[string]float64

// Parameterize replaces a column by an expression with variables, such as "Price * p[Plan] + s[Plan]". There p[Plan] is
// a family with one variable for each value of its key, p[(Zip, Plan)] has a compound key, and a bare g is one variable.
// The column becomes a float, so round can take a half cent the other way than in decimals.
// Outside [Provision] every variable reads as its default.
//
// The column may be a path through structs and lists, such as "items.price". In expr, the name of a list on that path
// stands for the member at hand, as in "items.price * p[items.sku]".
//
// A variable cannot have a column's name. Declarations that use one name share the family, and must agree on its kind, default
// and domain. Value and row variables may stand above an aggregate, keyed by its grouping keys.
func Parameterize(f *engine.Frame, column, expr string, defaults Defaults) *engine.Frame {
	defaults = maps.Clone(defaults)
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(defaults)) {
		entries = append(entries, lazy.GoString(name)+": "+strconv.FormatFloat(defaults[name], 'g', -1, 64))
	}
	call := declaration("Parameterize", f, declare.Parameterize(defaults), []string{column, expr},
		"whatif.Defaults{"+strings.Join(entries, ", ")+"}")
	return (*engine.Frame)(lazy.New(nil, site.Caller(), call))
}

// Choice lets a cell take any value of a domain, which by default is the values that the column has. The variable, such as
// "n[Num]", starts at the cell's own value. Joins, filters and groups on the column follow the choice. A domain has at
// most 1,000 values.
//
// The column may be a path into structs. The cell's own value may lie outside the domain. If cells with different values share
// a variable, each keeps its own until the variable is set.
func Choice(f *engine.Frame, column, variable string, domain ...any) *engine.Frame {
	values, code := make([]any, len(domain)), make([]string, len(domain))
	var failure error
	for i, member := range domain {
		value, t, err := govalue.Of(member)
		if err != nil {
			failure = fmt.Errorf("in the domain: %w", err)
			break
		}
		switch values[i] = value; value.(type) {
		case nil:
			code[i] = "nil"
		case bool, int64:
			code[i] = fmt.Sprint(value)
		default:
			code[i] = lazy.GoString(types.Format(value, t)) // text is read as the column's type
		}
	}
	call := declaration("Choice", f, declare.Choice(values), []string{column, variable}, code...)
	call.Err = failure
	return (*engine.Frame)(lazy.New(nil, site.Caller(), call))
}

// Optional lets rows be deleted. The variable, such as "t[Num]", is 1 while the rows with its key are present, and 0 once
// they are deleted.
func Optional(f *engine.Frame, variable string) *engine.Frame {
	return (*engine.Frame)(lazy.New(nil, site.Caller(), declaration("Optional", f, declare.Optional, []string{variable})))
}

// declaration records a call that takes a frame, some texts, and more arguments that are given as Go.
func declaration(name string, f *engine.Frame, build declare.Build, texts []string, more ...string) lazy.Call {
	return lazy.Call{
		Name: name, Inputs: []*lazy.Frame{(*lazy.Frame)(f)}, Texts: texts, Build: build,
		Code: func(call lazy.Call, inputs []string) string {
			args := slices.Concat([]string{lazy.Inline(inputs[0])}, lazy.GoStrings(call.Texts), more)
			return "whatif." + name + "(" + strings.Join(args, ", ") + ")"
		},
	}
}
