package planner

// This file plans the joins that are written with JOIN.

import (
	"errors"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/bind"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

var (
	joinTypes = map[string]plan.JoinType{
		"INNER": plan.Inner, "LEFT": plan.Left, "RIGHT": plan.Right, "FULL": plan.Full, "SEMI": plan.Semi, "ANTI": plan.Anti,
	}
	joinLabels = map[plan.JoinType]string{
		plan.Left: "LeftJoin", plan.Right: "RightJoin", plan.Full: "FullJoin",
		plan.Semi: "SemiJoin", plan.Anti: "AntiJoin",
	}
)

// join joins the entry in hand with the table that follows the word JOIN.
func (f *from) join(t *syntax.Table) error {
	kind, known := joinTypes[t.Join]
	switch {
	case !known:
		return f.refuse(t.At, words(t.Join)+" JOIN", "")
	case t.Form == "ASOF" || t.Form == "POSITIONAL":
		return f.byOrder(t)
	case t.Form != "REGULAR" && t.Form != "CROSS" && t.Form != "NATURAL":
		return f.refuse(t.At, words(t.Form)+" JOIN", "")
	case f.expands(t.Right, t):
		return f.expand(t.Right, t)
	}
	right, err := f.table(t.Right)
	if err != nil {
		return err
	}
	right, l, err := f.lateral(right, t.At)
	if err != nil {
		return err
	}
	join := plan.Join{Type: kind, Right: right, Keyword: f.keyword(t)}
	reads := idsOf(f.entry)
	if l != nil {
		if reads = append(reads, l.reads...); kind == plan.Right || kind == plan.Full {
			return syntax.Errorf(join.Keyword, "the right side of a %s JOIN cannot read the tables before it", t.Join)
		}
	}
	if t.Condition != nil {
		condition, err := f.bind(t.Condition, right.Columns())
		if err != nil {
			return err
		}
		join.Conditions, reads = []*plan.Expr{condition}, append(reads, condition.Reads()...)
	}
	i, err := f.gather(reads)
	if err != nil {
		return err
	}
	join.Left = f.parts[i].node
	var node plan.Node
	switch {
	case t.Form == "CROSS" && l != nil:
		node, err = f.lateralComma(join.Left, part{right, t.At})
	case t.Form == "CROSS":
		node, err = f.comma(join.Left, part{right, t.At}, nil)
	case t.Condition != nil:
		node, err = plan.NewJoin(f.origin("Join", joinLabels[kind], t.Condition.Span), join)
	default:
		node, err = f.shared(t, join)
	}
	if err == nil && l != nil {
		node, err = l.resolve(node)
	}
	if err != nil {
		return syntax.At(f.token(t.At), err)
	}
	// USING hides and merges columns, so the entry's are taken from the join.
	earlier, entry, left := plan.SetOf(f.columns...), plan.SetOf(f.entry...), plan.SetOf(join.Left.Columns()...)
	f.parts[i].node = node
	f.entry = slices.DeleteFunc(slices.Clone(node.Columns()), func(c plan.Column) bool {
		return earlier[c.ID] || !entry[c.ID] && left[c.ID]
	})
	return nil
}

// keyword returns the span of the words that state a join's type.
func (f *from) keyword(t *syntax.Table) plan.Span {
	first := t.At
	if f.text.Key(first) == "NATURAL" {
		first++
	}
	return f.text.Between(first, f.text.Forward(first, "JOIN"))
}

// shared plans a join with USING, or a natural one.
func (f *from) shared(t *syntax.Table, join plan.Join) (plan.Node, error) {
	var names []bind.SharedName
	var origin plan.Origin
	if t.Form == "NATURAL" {
		var texts []string
		for _, c := range plan.Visible(f.entry) {
			if (&bind.Scope{Columns: join.Right.Columns()}).Has([]string{c.Name}) {
				names, texts = append(names, bind.SharedName{Name: c.Name}), append(texts, c.Name)
			}
		}
		if len(names) == 0 {
			return nil, errors.New("the two sides of the NATURAL JOIN share no column's name; use ON or CROSS JOIN")
		}
		origin = f.origin("Join", joinLabels[join.Type], f.token(t.At))
		origin.Text = strings.Join(texts, ", ")
	} else {
		open := f.using(t) + 1
		for i, name := range t.Using {
			names = append(names, bind.SharedName{Name: name, Span: f.token(open + 1 + 2*i)})
		}
		origin = f.origin("Join", joinLabels[join.Type], f.text.Between(open+1, f.text.Tokens[open].Pair-1))
	}
	for _, name := range names {
		if _, err := (&bind.Scope{Columns: f.entry}).Path([]string{name.Name}); err != nil && name.Span.Known() {
			return nil, syntax.Errorf(name.Span, "on the left: %w", err)
		}
	}
	node, err := bind.JoinShared(origin, join, names)
	if placed, ok := errors.AsType[*syntax.Error](err); ok && !placed.Span.Known() {
		return nil, placed.Err
	}
	return node, err
}

// using finds a join's own USING, which comes after those of any joins in its right side that have no brackets.
func (f *from) using(t *syntax.Table) int {
	at := f.text.Forward(t.At, "JOIN")
	for open := 1; open > 0; {
		next := f.text.Forward(at+1, "JOIN", "ON", "USING")
		switch at = next; {
		case f.text.Key(at) != "JOIN":
			open--
		case !slices.Contains([]string{"CROSS", "NATURAL"}, f.text.Key(f.text.StartOfJoin(at))):
			open++
		}
	}
	return at
}
