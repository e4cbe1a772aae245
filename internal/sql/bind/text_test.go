package bind_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
)

// TestText runs two commands. "bind TABLE" takes a select list on each line, where $1 is 7, and prints each item with its name
// and type, or marks the place of the error. "plan" prints a query's typed operators.
func TestText(t *testing.T) {
	texttest.Run(t, func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string {
		var out strings.Builder
		if d.Cmd == "plan" {
			root, err := query(d.Input).Plan(t.Context())
			if err != nil {
				return "error: " + err.Error()
			}
			var columns []string
			for _, c := range plan.Visible(root.Columns()) {
				columns = append(columns, c.Name+" "+c.Type.String())
			}
			return texttest.Plan(root, "") + "gives " + strings.Join(columns, ", ")
		}
		table, err := query(d.CmdArgs[0].Key).Plan(t.Context())
		require.NoError(t, err)
		if renamed, ok := table.(*plan.Project); ok && !renamed.Origin().Known() && slices.Equal(renamed.Columns(), plan.UniqueNames(renamed.Input.Columns())) {
			table = renamed.Input // a builder sees the namesakes that a result tells apart
		}
		for line := range strings.SplitSeq(d.Input, "\n") {
			fmt.Fprintln(&out, line)
			items, err := bindItems(&bind.Scope{Columns: table.Columns(), Args: []*plan.Expr{plan.Int(7)}}, line)
			for _, item := range items {
				name := item.Name + " = "
				if item.Name == line {
					name = ""
				}
				fmt.Fprintf(&out, "  %s%s : %s\n", name, texttest.Exprs(item.Expr), item.Type)
			}
			if err != nil {
				placed, ok := errors.AsType[*syntax.Error](err)
				require.True(t, ok, "%s: the error has no place: %v", line, err)
				fmt.Fprintf(&out, "%s%s %v\n", strings.Repeat(" ", placed.Span.Start), strings.Repeat("^", placed.Span.End-placed.Span.Start), err)
			}
		}
		return out.String()
	})
}

func bindItems(scope *bind.Scope, code string) (all []plan.Item, err error) {
	text, err := syntax.Scan(code, 0)
	if err != nil {
		return nil, err
	}
	exprs, err := text.Items()
	for i := 0; err == nil && i < len(exprs); i++ {
		var items []plan.Item
		items, err = scope.Items(text, exprs[i])
		all = append(all, items...)
	}
	return all, err
}
