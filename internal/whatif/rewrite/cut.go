package rewrite

// This file builds a cut and its part.

import (
	"cmp"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

// Cut says how to capture a part, which is one table of the provenance. The part's columns are its keys, then its totals,
// then its slots, which hold the polynomials.
type Cut struct {
	Part  *provenance.Part
	Input plan.Node
	// Grouped gives the part one row for each value of the keys. Otherwise it has one for each row of the input.
	Grouped bool
	Keys    []*plan.Expr
	// Totals are calls of count, sum, min and max that no scenario changes.
	Totals []*plan.Expr
	Slots  []Slot
	// Aggregation is the first column of the aggregation that the part stands for, if it does.
	Aggregation plan.ID
	// OfRows says that the part has rows for an operator of the finish. Each slot is then one variable, or else counts its row.
	OfRows bool
	// Repeat is the member of the Explode that repeats a row by that count, if there is one.
	Repeat  plan.ID
	Hurdles []Hurdle
	bounds  []bound
}

// Slot is a column of polynomials.
type Slot struct {
	Terms []Term
	// Once makes the terms apply once to each row of the part, and they then read its plain columns. Otherwise they are
	// summed over the rows of the input.
	Once bool
	// Spare allows a variable not to exist. The slot is then 0, and nothing reads it.
	Spare bool
	// Column is the query's column that must be computed in another way if floats cannot carry the coefficients.
	Column plan.ID
	// Net is the size of a row's value at the defaults, and Gross that of its terms. They are set where terms may cancel.
	Net, Gross *plan.Expr
	// Expansion lacks its Written, which is the position of the column written.
	Expansion provenance.Expansion
	written   *plan.Expr
}

// cutter builds a cut, whose columns can be used before their order is known.
type cutter struct {
	Cut
	keyList, totalList  compose.Exprs
	keys, totals, slots []plan.Column
	shown               []plan.ID
}

func newCutter(at plan.Origin, input plan.Node, grouped bool) *cutter {
	name := "Result"
	if at.Known() {
		name = provenance.Operator(at)
	}
	return &cutter{Cut: Cut{Part: &provenance.Part{Name: name}, Input: input, Grouped: grouped}}
}

func intern(list *compose.Exprs, columns *[]plan.Column, e *plan.Expr) *plan.Expr {
	i := list.Add(e)
	if i == len(*columns) {
		*columns = append(*columns, plan.NewColumn(cmp.Or(e.Name, "value"), e.Type))
	}
	return (*columns)[i].Ref()
}

func (c *cutter) key(e *plan.Expr) *plan.Expr   { return intern(&c.keyList, &c.keys, e) }
func (c *cutter) total(e *plan.Expr) *plan.Expr { return intern(&c.totalList, &c.totals, e) }

func (c *cutter) slot(name string, t *types.Type, s Slot) *plan.Expr {
	column := plan.NewColumn(name, t)
	c.slots, c.Slots = append(c.slots, column), append(c.Slots, s)
	return column.Ref()
}

// show has the part show a column of the query, or with no ID a column of its own.
func (c *cutter) show(id plan.ID, name string, e *plan.Expr) {
	c.shown, c.Part.Shown = append(c.shown, id), append(c.Part.Shown, provenance.Shown{Name: name, Expr: e})
}

// close adds the cut to the result, and returns the scan of its part.
func (w *rewriter) close(c *cutter) relation {
	// A table needs a column. A key would take away the one row that an aggregation of no rows gives.
	switch {
	case len(c.keys)+len(c.totals) > 0:
	case c.Grouped:
		c.total(plan.Must(plan.OpCount, plan.Int(1)))
	default:
		c.key(plan.Bool(true))
	}
	c.Keys, c.Totals = c.keyList.List, c.totalList.List
	c.Part.Columns, c.Part.Slots = slices.Concat(c.keys, c.totals, c.slots), len(c.slots)
	for _, s := range c.Slots {
		if s.written != nil {
			s.Expansion.Written = slices.IndexFunc(c.Part.Columns, func(column plan.Column) bool { return column.ID == s.written.Column })
		}
		c.Part.Expansions = append(c.Part.Expansions, s.Expansion)
	}
	for i, id := range c.shown {
		w.labels[id] = &c.Part.Shown[i].Name
	}
	delete(w.labels, 0)
	w.Cuts = append(w.Cuts, &c.Cut)
	return relation{node: c.Part.Scan(), columns: map[plan.ID]*plan.Expr{}, finishing: c.Part.Name}
}

// Values gives a cut with a row for each variable of a family: its factor, its key, and a slot with its value.
func Values(family *provenance.Family) *Cut {
	variables := family.Scan()
	c := newCutter(plan.Origin{}, variables.Node, false)
	c.Part.Name = "the values of " + family.Name
	c.key(variables.Factor)
	v := plan.Variable(family.Name, lists.Map(variables.Key, c.key), family.Default, types.Float)
	c.show(0, family.Name, c.slot(family.Name, types.Float, Slot{Terms: single(v), Once: true}))
	(&rewriter{labels: map[plan.ID]*string{}}).close(c)
	return &c.Cut
}
