package audit

// This file words the messages, and shapes the evidence.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/change"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// clipped sets code on one short line.
func clipped(code string) string {
	const most = 80
	if line := []rune(wording.Line(code)); len(line) > most {
		return string(line[:most-1]) + "…"
	}
	return wording.Line(code)
}

// named gives an operator with its text.
func named(operator plan.Origin) string {
	return cmp.Or(strings.TrimSpace(operator.Name()+" "+clipped(operator.Text)), "The query")
}

// said gives an expression as the user wrote it, with any arguments written out.
func said(operator plan.Origin, e *plan.Expr) string {
	if e = e.Uncast(); placed(operator, e) {
		return clipped(textOf(operator, e.Span))
	}
	return strings.Trim(e.Describe(), `"`)
}

// unqualified is said without the aliases in front of columns.
func unqualified(operator plan.Origin, e *plan.Expr) string {
	if !placed(operator, e) {
		return string(e.Op)
	}
	var edits []lazy.Edit
	for part := range e.All() {
		if part.Op == plan.OpColumn && part.Span.Known() && !part.Lifted && strings.HasSuffix(change.Written(operator, part.Span), "."+part.Name) {
			edits = append(edits, lazy.Edit{Span: part.Span, Text: part.Name})
		}
	}
	return clipped(spliced(operator, e.Span, edits))
}

// tableOf names the table whose rows a node filters and maps, or else gives the alias of its columns. It may be empty.
func tableOf(node plan.Node) string {
	from := node
	for len(from.Inputs()) > 0 && from.Properties().AddsNoRows && !merges(from) {
		from = from.Inputs()[0]
	}
	if scan, ok := from.(*plan.Scan); ok && scan.Source.Table() != "" {
		return scan.Source.Table()
	}
	return aliasOf(node)
}

// aliasOf returns the alias that all of a node's columns have, if there is one.
func aliasOf(node plan.Node) string {
	columns := plan.Visible(node.Columns())
	if len(columns) == 0 || slices.ContainsFunc(columns, func(c plan.Column) bool { return c.Table != columns[0].Table }) {
		return ""
	}
	return columns[0].Table
}

// joinNamed gives a join with the table on one side, as in "Join payments".
func joinNamed(n *plan.Join, side plan.Node) string {
	if table := tableOf(side); table != "" && n.Origin().Kind == "Join" {
		return n.Origin().Name() + " " + table
	}
	return named(n.Origin())
}

// share gives "2 of 7 orders", or "2 of 7 rows of lineitem" where the table's name is no plural.
func share(some, all int64, table string) string {
	noun := wording.Counted(all, "row")
	switch {
	case strings.HasSuffix(table, "s") && !strings.HasSuffix(table, "ss") && all != 1:
		noun = wording.Grouped(all) + " " + table
	case table != "":
		noun += " of " + table
	}
	return wording.Grouped(some) + " of " + noun
}

// verb picks the form of a verb for a count.
func verb(n int64, one, several string) string {
	if n == 1 {
		return one
	}
	return several
}

// number writes a value with its thousands set apart.
func number(value any, t *types.Type) string {
	text := types.Show(value, t)
	start := len(text) - len(strings.TrimPrefix(text, "-"))
	end := len(text) - len(strings.TrimLeft(text[start:], "0123456789"))
	for i := end - 3; i > start && t.Numeric(); i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// constants writes the first values of a row, which are those of some expressions.
func constants(row []any, exprs []*plan.Expr) string {
	texts := make([]string, len(exprs))
	for i, e := range exprs {
		if texts[i] = types.Show(row[i], e.Type); e.Type.Kind == types.KindText && row[i] != nil {
			texts[i] = quote.Text(texts[i])
		}
	}
	return clipped(strings.Join(texts, ", "))
}

// shown gives some rows with those of a node's columns that a user sees, and then more.
func shown(rows, like plan.Node, more ...plan.Item) plan.Node {
	// The joins that compute subqueries add columns of their own.
	for !like.Origin().Known() && len(like.Inputs()) > 0 && plan.HasNode(like, func(n plan.Node) bool { return plan.Is[*plan.Join](n) && !n.Origin().Known() }) &&
		len(gained(like, like.Inputs()[0])) == 0 && len(gained(like.Inputs()[0], like)) > 0 {
		like = like.Inputs()[0]
	}
	return compose.Project(rows, append(plan.Keep(plan.Visible(like.Columns())...), more...)...)
}
