package rewrite

// This file cuts a relation row by row.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// cutRows makes a relation part of the finish, for a reason that the user may read. Equal rows are kept once, with a polynomial that counts them.
//
// In the query's result a number that varies becomes a polynomial. Anywhere else an operator may compare it, and 3·(x+y)
// need not be the very float that 3·x + 3·y is. So there the part holds each variable, and the finish computes the
// expression as the query does.
func (w *rewriter) cutRows(at plan.Origin, r relation, why string) (relation, error) {
	return w.cutAs(at, r, allRows, why)
}

// keeping says what the reader of a cut needs of its rows.
type keeping int

const (
	allRows      keeping = iota
	distinctRows         // it makes no difference how often a row is there
	resultRows           // they are the query's result
)

func (w *rewriter) cutAs(at plan.Origin, r relation, as keeping, why string) (relation, error) {
	if r.late() {
		return r, nil
	}
	c := &rowCutter{cutter: newCutter(at, r.node, len(r.present) > 0 || as == distinctRows), variables: map[string]*plan.Expr{}}
	polynomials := as == resultRows && !slices.ContainsFunc(r.order, func(key plan.SortKey) bool { return compose.Varies(key.Expr) })
	columns := map[plan.ID]*plan.Expr{}
	for _, id := range r.ids() {
		e := r.columns[id]
		name := cmp.Or(e.Name, "value")
		if label := w.labels[id]; label != nil {
			name = *label
		}
		x := &expander{families: w.Families}
		if polynomials && e.Type.Kind == types.KindFloat && compose.Varies(e) && !compose.Varies(notNull(e)) && !w.Inexact[id] &&
			!partial(e) && (!w.AsWritten || !mayCancel(e)) && (!w.Cautious || !fallible(e)) {
			if x.value(e, 0); !x.failed {
				slot := numberSlot(x.value(c.keyed(e), 0), expansion(e), c.keyed(e), id)
				if slot.Once = true; slot.Net != nil {
					slot.written = c.key(c.written(w.Families, nil, e))
				}
				columns[id] = compose.When(c.key(notNull(e)), c.slot(name, types.Float, slot))
				c.show(id, name, columns[id])
				continue
			}
		}
		lookups := len(c.lookups)
		if columns[id] = c.exact(e); len(c.lookups) == lookups {
			c.show(id, name, columns[id])
		} else {
			c.show(0, name+" at defaults", c.key(atDefaults(e))) // its variables are in a part of their own
		}
	}
	order := slices.Clone(r.order)
	for i, key := range order {
		order[i].Expr = c.exact(key.Expr)
	}
	var count *plan.Expr
	if len(r.present) > 0 {
		count = c.slot("provenance", types.Int, Slot{Terms: (&expander{families: w.Families}).presence(r.present)})
		c.show(0, "provenance", count)
	}
	if as == distinctRows && len(c.keys) == 0 {
		c.key(plan.Bool(true)) // without a key, no rows would still be a group
	}
	c.Part.Why, c.OfRows = why, as != resultRows && len(c.lookups) == 0
	cut := w.close(c.cutter)
	cut.columns, cut.order = columns, order
	for _, l := range c.lookups {
		if !l.use.Fixed() {
			return cut, provenance.Refuse(at, "which variables of %s a list holds depends on other variables; Explode the list first",
				l.use.Variable.Name)
		}
		cut.node = w.joinLookup(at, cut.node, r.node, l)
	}
	if count != nil && as == distinctRows {
		cut.node = compose.Filter(cut.node, plan.Must(plan.OpGt, count, plan.Int(0)))
	} else if count != nil {
		var member *plan.Expr
		cut.node, member = compose.Explode(cut.node, plan.Must(plan.OpRange, count), false)
		c.Repeat = member.Column
	}
	return cut.pin(), nil
}

// cutUnless cuts the input of an operator that polynomials cannot pass. On an error it gives the input as it is.
func (w *rewriter) cutUnless(passes bool, node plan.Node, r relation, why string) (relation, error) {
	if passes {
		return r, nil
	}
	cut, err := w.cutRows(node.Origin(), r, why)
	if err != nil {
		return r, err
	}
	return cut, nil
}

func atDefaults(e *plan.Expr) *plan.Expr {
	return compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		if part.Op == plan.OpVariable {
			return plan.Literal(part.Value, part.Type)
		}
		return nil
	})
}

// rowCutter is a cut of rows.
type rowCutter struct {
	*cutter
	variables map[string]*plan.Expr
	lookups   []lookup
}

// lookup is a column of the finish that lists, for each row, the keys and values of the variables in one of its lists.
type lookup struct {
	use          declare.Use
	reads, keyed []*plan.Expr // the columns that settle those keys, in the input and in the part
	column       plan.Column
}

// keyed gives an expression in terms of the part's keys.
func (c *rowCutter) keyed(e *plan.Expr) *plan.Expr {
	reads := plan.ReadBy(e)
	return compose.Swap(e, func(part *plan.Expr) *plan.Expr {
		if root, _, ok := part.Path(); ok && reads[root.Column] {
			return c.key(part)
		}
		return nil
	})
}

// exact gives an expression in terms of the part's keys, and of slots that each hold one variable.
func (c *rowCutter) exact(e *plan.Expr) *plan.Expr {
	if !compose.Varies(e) {
		return c.key(e)
	}
	outer := plan.ReadBy(e)
	values := map[*plan.Expr]*plan.Expr{}
	for _, use := range declare.Uses(e) {
		v := use.Variable
		if !outer.Covers(v) {
			values[v] = c.lookUp(use, outer)
			continue
		}
		if c.variables[v.Key()] == nil {
			c.variables[v.Key()] = c.slot(provenance.Write(v), types.Float, Slot{Terms: single(c.keyed(v)), Once: true, Spare: true})
		}
		values[v] = c.variables[v.Key()]
	}
	var swap func(part *plan.Expr) *plan.Expr
	swap = func(part *plan.Expr) *plan.Expr {
		if value := values[part]; value != nil {
			return compose.Swap(value, swap)
		}
		if root, _, ok := part.Path(); ok && outer[root.Column] {
			return c.key(part)
		}
		return nil
	}
	return compose.Swap(e, swap)
}

// lookUp gives the value of a variable whose key is in a list's member.
func (c *rowCutter) lookUp(use declare.Use, outer plan.Set) *plan.Expr {
	l := lookup{use: use}
	reads := plan.ReadBy(use.Variable)
	for _, call := range use.Within {
		reads.AddReads(call.Args[0])
	}
	for _, column := range c.Input.Columns() {
		if reads[column.ID] && outer[column.ID] {
			l.reads, l.keyed = append(l.reads, column.Ref()), append(l.keyed, c.key(column.Ref()))
		}
	}
	key := use.Variable.Args
	l.column = plan.NewColumn(use.Variable.Name, types.ListOf(compose.Struct(append(slices.Clone(key), use.Variable)...).Type))
	c.lookups = append(c.lookups, l)
	found := compose.Each("list_filter", l.column.Ref(), func(entry *plan.Expr) *plan.Expr {
		var fields []*plan.Expr
		for i := range key {
			fields = append(fields, compose.Field(entry, compose.Name(i)))
		}
		return plan.And(compose.Same(fields, key)...)
	})
	return compose.Field(plan.Must("element", found, plan.Int(1)), compose.Name(len(key)))
}

// joinLookup cuts the members of the lists, and gathers their variables again in the finish.
func (w *rewriter) joinLookup(at plan.Origin, finish, input plan.Node, l lookup) plan.Node {
	opened, key := l.use.Keys(input)
	c := newCutter(at, opened, true)
	reads, entry := lists.Map(l.reads, c.key), lists.Map(key, c.key)
	v := l.use.Variable
	value := c.slot(v.Name, types.Float, Slot{Terms: single(plan.Variable(v.Name, entry, v.Value, v.Type)), Once: true, Spare: true})
	c.show(0, v.Name, value)
	gathered, reads, entries := compose.Group(w.close(c).node, reads, plan.Must(plan.OpList, compose.Struct(append(slices.Clone(entry), value)...)))
	gathered = compose.Extend(gathered, plan.Item{Column: l.column, Expr: entries[0]})
	return compose.Join(plan.Left, finish, gathered, compose.Same(l.keyed, reads)...)
}
