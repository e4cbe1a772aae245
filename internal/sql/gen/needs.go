package gen

// This file keeps track of the columns that a statement must carry.

import "github.com/wherefore-kernel/wherefore/internal/plan"

// needs is the set of columns that the nodes above read. The rest are left out of the statement.
type needs map[plan.ID]bool

func (n needs) columns(columns ...plan.Column) needs {
	for _, c := range columns {
		n[c.ID] = true
	}
	return n
}

func (n needs) reading(exprs ...*plan.Expr) needs {
	for _, e := range exprs {
		for _, id := range e.Reads() {
			n[id] = true
		}
	}
	return n
}

// among returns the needed ones of some columns.
func (n needs) among(columns []plan.Column) needs {
	some := needs{}
	for _, c := range columns {
		if n[c.ID] {
			some[c.ID] = true
		}
	}
	return some
}

// of keeps the needed items.
func (n needs) of(items []plan.Item) []plan.Item {
	var needed []plan.Item
	for _, item := range items {
		if n[item.ID] {
			needed = append(needed, item)
		}
	}
	return needed
}

// inputs returns what the items read.
func inputs(items []plan.Item) needs {
	n := needs{}
	for _, item := range items {
		n.reading(item.Expr)
	}
	return n
}
