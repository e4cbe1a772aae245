// Package provenance holds a query's result with polynomials in place of values, and evaluates it under scenarios. It is
// what lies behind the types of package whatif, which package display also reads.
//
// Read model.go first, then provenance.go. A polynomial is a sum of monomials, and a monomial is a coefficient times
// some factors. A factor is a variable, or a guard: a condition on variables that counts as 1 or 0. Factors and
// polynomials are known by dense numbers.
package provenance

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// ErrUnanswerable refuses what could differ from running the query again on modified data.
var ErrUnanswerable = errors.New("unanswerable")

// Refuse returns ErrUnanswerable with the operator at fault and the reason.
func Refuse(at plan.Origin, format string, args ...any) error {
	return Blame(at, fmt.Errorf("%w: %s", ErrUnanswerable, fmt.Sprintf(format, args...)))
}

// Blame puts an operator and its position before an error.
func Blame(at plan.Origin, err error) error {
	if !at.Known() {
		return err
	}
	if position := at.Position.String(); position != "" {
		return fmt.Errorf("%s: %s: %w", position, Operator(at), err)
	}
	return fmt.Errorf("%s: %w", Operator(at), err)
}

// Operator names an operator as the user wrote it.
func Operator(at plan.Origin) string {
	text := wording.Line(at.Text)
	if utf8.RuneCountInString(text) > 72 {
		text = fmt.Sprintf("%.72s…", text)
	}
	return at.Name() + "(" + text + ")"
}

// Model is all that a provenance consists of. It is immutable once captured, and its tables stay in the engine.
type Model struct {
	Families  []*Family // by name
	Guards    []*Guard
	Parts     []*Part
	Monomials Monomials
	// Finish is the rest of the query, which runs once the polynomials have values. It scans only the parts.
	Finish plan.Node
	// Steps names the user's operators that are in Finish.
	Steps []string
	// Noise says how each column of the result is cleaned.
	Noise []figure.Noise
}

// One is the factor whose value is always 1. It pads monomials of less than the highest degree. The variables come next,
// family by family, and then the guards.
const One = 0

// Kind says what a family's variables stand for.
type Kind string

// The kinds. The value of every variable is a float.
const (
	Value  Kind = "value"
	Choice Kind = "choice" // the position of the chosen value in the domain, from 1, or else Own
	Row    Kind = "row"    // 1 while the row is present, and 0 once it is deleted
)

// Own is the value of a choice that leaves each cell as it is. It is the default of a variable whose cell lies outside
// the domain, or whose cells differ.
const Own = 0

// Family is the variables of one name: one for each value of a key, or a single one if there is no key.
type Family struct {
	Name    string
	Kind    Kind
	Key     []KeyPart
	Default float64     // unless it is a choice
	Cell    *types.Type // of a choice
	Domain  []any       // of a choice
	// Table has the key and the default; for a choice, the cell's own value and whether its cells differ; and last a
	// number that counts the variables in the order of their keys.
	Table *source.Kept
	First int64 // the factor of the variable numbered 0
	// Integers is the table's keys in order, if they are single integers that were listed in Go.
	Integers []int64
}

// KeyPart is one value of a key.
type KeyPart struct {
	// Name is the column that the part reads. It is empty if a condition cannot refer to it.
	Name string
	// Qualifier is the alias or the struct that may stand before the name.
	Qualifier string
	Qualified bool // the qualifier must stand there
	Type      *types.Type
}

// End is the factor after the family's last.
func (f *Family) End() int64 { return f.First + f.Table.Count }

// Variables is a scan of a family's table.
type Variables struct {
	plan.Node
	Key             []*plan.Expr
	Default, Factor *plan.Expr
}

// Scan reads the family's variables.
func (f *Family) Scan() Variables {
	n, columns := compose.Scan(f.Table)
	refs, k := plan.Refs(columns), len(f.Key)
	return Variables{Node: n, Key: refs[:k:k], Default: refs[k], Factor: offset(refs[len(refs)-1], f.First)}
}

func offset(number *plan.Expr, first int64) *plan.Expr {
	return plan.Must(plan.OpAdd, number, plan.Int(first))
}

// Guard is the guards that have one condition. It is evaluated as the user wrote it, never expanded, so that a value on
// its boundary falls on the same side as in the query itself.
type Guard struct {
	Condition *plan.Expr
	// Inputs are the columns that the condition reads: first the values of some variables, and then constants.
	Inputs    []plan.Column
	Variables int
	// Table has a column for each input, where a variable is given by its factor, and last a number.
	Table *source.Kept
	First int64
}

// Scan reads the guards, and also returns their inputs and their factor.
func (g *Guard) Scan() (n plan.Node, inputs []*plan.Expr, factor *plan.Expr) {
	n, columns := compose.Scan(g.Table)
	refs, k := plan.Refs(columns), len(g.Inputs)
	return n, refs[:k:k], offset(refs[k], g.First)
}

// Part is an input of Finish: a table in which each row has some plain values and then some polynomials.
type Part struct {
	Name string // of the operator whose result or input it is
	// Why says, in words that follow "since", why that operator needs rows. It is empty for the result of one that needs none.
	Why string
	// Columns are the plain ones, and then the slots. A slot's type may be an integer or a decimal, and its coefficients
	// then count units of its last digit, so that sums are exact.
	Columns []plan.Column
	Slots   int
	// Expansions has one for each slot.
	Expansions []Expansion
	// Shown is how the columns appear to the user.
	Shown []Shown
	// Rows has the plain columns, and last a number.
	Rows  *source.Kept
	First int64 // the polynomial of the first slot of row 0; the others follow row by row
}

// Shown is a column of the user's query, in terms of a part's columns.
type Shown struct {
	Name string
	Expr *plan.Expr
}

// Table returns nothing, since users never name a part.
func (*Part) Table() string { return "" }

// Fields returns the columns, which makes a part a source.
func (p *Part) Fields() []types.Field {
	fields := make([]types.Field, len(p.Columns))
	for i, c := range p.Columns {
		fields[i] = types.Field{Name: compose.Name(i), Type: c.Type}
	}
	return fields
}

// Scan reads the part under its own columns, as the finish does.
func (p *Part) Scan() plan.Node {
	scan, columns := compose.Scan(p)
	return compose.Alias(scan, p.Columns, plan.Refs(columns))
}

// ScanRows reads the kept rows under the plain columns.
func (p *Part) ScanRows() plan.Node {
	scan, columns := compose.Scan(p.Rows)
	return compose.Alias(scan, p.Columns[:p.Plain()], plan.Refs(columns[:p.Plain()]))
}

// Plain is the count of columns that are not slots.
func (p *Part) Plain() int { return len(p.Columns) - p.Slots }

// End is the polynomial after the part's last.
func (p *Part) End() int64 { return p.First + p.Rows.Count*int64(p.Slots) }

// Polynomial gives the polynomial in a slot of the row with that number.
func (p *Part) Polynomial(number *plan.Expr, slot int) *plan.Expr {
	return offset(plan.Must(plan.OpMul, number, plan.Int(int64(p.Slots))), p.First+int64(slot))
}

// Variables counts the factors that are not guards, One among them.
func (m *Model) Variables() int64 {
	if len(m.Families) == 0 {
		return One + 1
	}
	return m.Families[len(m.Families)-1].End()
}

// Factors counts all factors.
func (m *Model) Factors() int64 {
	n := m.Variables()
	for _, g := range m.Guards {
		n += g.Table.Count
	}
	return n
}

// Polynomials counts the polynomials.
func (m *Model) Polynomials() int64 { return m.Parts[len(m.Parts)-1].End() }

// FamilyOf returns the family of a factor, or nil if it is not a variable.
func (m *Model) FamilyOf(factor int64) *Family {
	for _, f := range m.Families {
		if f.First <= factor && factor < f.End() {
			return f
		}
	}
	return nil
}

// Tables lists all that the engine holds for the model, or for as much of it as there is yet.
func (m *Model) Tables() []*source.Kept {
	var tables []*source.Kept
	for _, f := range m.Families {
		tables = append(tables, f.Table)
	}
	for _, g := range m.Guards {
		tables = append(tables, g.Table)
	}
	for _, p := range m.Parts {
		tables = append(tables, p.Rows)
	}
	return slices.DeleteFunc(append(tables, m.Monomials.Table), func(t *source.Kept) bool { return t == nil })
}

// Varying reports, for each column of the result, whether it is computed from polynomials. The others tell its rows
// apart.
func (m *Model) Varying() []bool {
	varies := map[plan.ID]bool{}
	reads := func(e *plan.Expr) bool {
		return slices.ContainsFunc(e.Reads(), func(id plan.ID) bool { return varies[id] })
	}
	for node := range plan.Nodes(m.Finish) {
		columns := node.Columns()
		switch n := node.(type) {
		case *plan.Scan:
			for _, c := range columns[n.Source.(*Part).Plain():] {
				varies[c.ID] = true
			}
		case *plan.Filter, *plan.Join, *plan.Sort, *plan.Limit, *plan.Flatten, *plan.Distinct, *plan.Recursion, *plan.LastRound:
		case *plan.Project, *plan.Aggregate:
			for i, e := range n.Exprs() {
				varies[columns[i].ID] = reads(e) || plan.IsAggregate(e)
			}
		case *plan.Window: // it reads other rows, which may come and go
			for _, call := range n.Calls {
				varies[call.ID] = true
			}
		case *plan.Explode:
			varies[n.Member.ID] = reads(n.List)
		case *plan.Union:
			for i, c := range columns {
				varies[c.ID] = slices.ContainsFunc(n.Inputs(), func(in plan.Node) bool { return varies[in.Columns()[i].ID] })
			}
		}
	}
	var varying []bool
	for _, c := range m.Finish.Columns() {
		varying = append(varying, varies[c.ID])
	}
	return varying
}
