package whatif_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

// This file makes the random data, declarations and scenarios of the law's test, and modifies the data in plain Go.

type customer struct {
	ID   int
	Zip  *int
	Plan *string
}

type tariff struct {
	Plan  *string
	Price *float64
}

type call struct {
	No    int
	ID    *int
	Mo    *string
	Dur   *int
	Fee   engine.Decimal
	Items []item
}

type item struct {
	Sku    string
	Amount *float64
}

// member is a row of the join of customers and tariffs.
type member struct {
	customer
	Price *float64
}

type world struct {
	customers []customer
	tariffs   []tariff
	calls     []call
}

type dice struct{ *rand.Rand }

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func orNull[T any](d dice, value T) *T {
	if d.chance(15) {
		return nil
	}
	return &value
}

// quarter gives a number that floats add and multiply exactly, so that ties and boundaries do not depend on an order.
func (d dice) quarter() float64 { return float64(d.IntN(13)-2) / 4 }

var planNames = []string{"a", "b", "c"}

func newWorld(d dice) world {
	var w world
	for id := range 2 + d.IntN(4) {
		w.customers = append(w.customers, customer{id, orNull(d, d.IntN(3)), orNull(d, pick(d, planNames...))})
	}
	for _, name := range append(slices.Clone(planNames[:1+d.IntN(3)]), pick(d, "a", "d", "d")) {
		w.tariffs = append(w.tariffs, tariff{orNull(d, name), orNull(d, d.quarter())})
	}
	for no := range 3 + d.IntN(10) {
		fee, _ := engine.ParseDecimal(fmt.Sprintf("%d.%02d", d.IntN(9), d.IntN(100)))
		c := call{No: no, ID: orNull(d, d.IntN(6)), Mo: orNull(d, pick(d, "Jan", "Feb", "Mar")), Dur: orNull(d, d.IntN(6)), Fee: fee}
		for range d.IntN(3) {
			c.Items = append(c.Items, item{pick(d, "x", "y"), orNull(d, d.quarter())})
		}
		w.calls = append(w.calls, c)
	}
	return w
}

// tables is what a random query reads.
type tables struct {
	db                          *engine.Session
	cust, plans, calls, members *engine.Frame
	// byMonth scales the price in rows that may already have been through any operator.
	byMonth func(*engine.Frame) *engine.Frame
}

func (w world) tables(db *engine.Session) tables {
	// The fee keeps its type, whichever calls are left, through a row that a filter drops.
	calls := db.From(append(slices.Clone(w.calls), call{No: -1, Fee: widestFee})).Where("No >= 0")
	return tables{db: db, cust: db.From(w.customers), plans: db.From(w.tariffs), calls: calls}
}

var widestFee, _ = engine.ParseDecimal("9.99")

// declarations says what varies in one case.
type declarations struct {
	price, amounts, choice, narrow, customers, calls, tariffs bool
	view                                                      bool // the price varies by zip code
}

func newDeclarations(d dice) declarations {
	for {
		v := declarations{d.chance(55), d.chance(25), d.chance(35), d.chance(40), d.chance(35), d.chance(25), d.chance(15), d.chance(20)}
		if v.price || v.choice || v.customers || v.view {
			return v
		}
	}
}

func (v declarations) declare(t tables) (tables, []whatif.Option) {
	var opts []whatif.Option
	if v.view {
		opts = append(opts, whatif.Using(whatif.Parameterize(t.cust.Join(t.plans, "Plan"), "Price", "Price * z[Zip]", whatif.Defaults{"z": 1})))
	}
	if v.price {
		t.plans = whatif.Parameterize(t.plans, "Price", "(Price * p[Plan] + s[Plan]) * g", whatif.Defaults{"p": 1, "s": 0, "g": 1})
	}
	if v.tariffs {
		t.plans = whatif.Optional(t.plans, "u[Plan]")
	}
	if v.choice && v.narrow {
		t.cust = whatif.Choice(t.cust, "Plan", "n[ID]", "a", "d", nil)
	} else if v.choice {
		t.cust = whatif.Choice(t.cust, "Plan", "n[ID]")
	}
	if v.customers {
		t.cust = whatif.Optional(t.cust, "t[ID]")
	}
	if v.amounts {
		t.calls = whatif.Parameterize(t.calls, "Items.Amount", "Items.Amount * m[Items.Sku]", whatif.Defaults{"m": 1})
	}
	if v.calls {
		t.calls = whatif.Optional(t.calls, "c[No]")
	}
	t.members = t.cust.Join(t.plans, "Plan")
	t.byMonth = func(q *engine.Frame) *engine.Frame {
		return whatif.Parameterize(q, "Price", "Price * k[Mo] + h", whatif.Defaults{"k": 1, "h": 0})
	}
	return t, opts
}

// scenario draws assignments, and keeps their values for the rerun.
type scenario struct {
	dice
	families    map[string]bool // those that the query has
	values      map[string]any
	assignments []whatif.Assignment
}

// draw gives a variable a value the first time that it is asked for.
func draw[T any](s *scenario, family string, usual T, choices []T, key ...any) T {
	if !s.families[family] || len(choices) == 0 {
		return usual
	}
	name, _ := json.Marshal(append([]any{family}, key...))
	if _, ok := s.values[string(name)]; !ok {
		if s.values[string(name)] = usual; s.chance(45) {
			s.values[string(name)] = pick(s.dice, choices...)
			s.assignments = append(s.assignments, whatif.Set(family, s.values[string(name)]).At(key...))
		}
	}
	return s.values[string(name)].(T)
}

func scaled(value *float64, f func(float64) float64) *float64 {
	if value == nil {
		return nil
	}
	return new(f(*value))
}

// modify returns the tables of a world in which the scenario has happened.
func (s *scenario) modify(db *engine.Session, w world, v declarations) tables {
	numbers, gone := []float64{0, 0, 0.5, 1.5, 2, -1}, []int{0}
	var modified world
	for _, t := range w.tariffs {
		p, plus, g := draw(s, "p", 1, numbers, t.Plan), draw(s, "s", 0, numbers, t.Plan), draw(s, "g", 1, numbers)
		if t.Price = scaled(t.Price, func(x float64) float64 { return (x*p + plus) * g }); draw(s, "u", 1, gone, t.Plan) == 1 {
			modified.tariffs = append(modified.tariffs, t)
		}
	}
	domain := []*string{new("a"), new("d"), nil}
	if !v.narrow {
		domain = nil
		for _, c := range w.customers {
			if c.Plan != nil {
				domain = append(domain, c.Plan)
			}
		}
	}
	for _, c := range w.customers {
		if c.Plan = draw(s, "n", c.Plan, domain, c.ID); draw(s, "t", 1, gone, c.ID) == 1 {
			modified.customers = append(modified.customers, c)
		}
	}
	for _, c := range w.calls {
		c.Items = slices.Clone(c.Items)
		for i, it := range c.Items {
			m := draw(s, "m", 1, numbers, it.Sku)
			c.Items[i].Amount = scaled(it.Amount, func(x float64) float64 { return x * m })
		}
		if draw(s, "c", 1, gone, c.No) == 1 {
			modified.calls = append(modified.calls, c)
		}
	}
	members := []member{}
	for _, c := range modified.customers {
		for _, t := range modified.tariffs {
			if c.Plan != nil && t.Plan != nil && *c.Plan == *t.Plan {
				z := draw(s, "z", 1, numbers, c.Zip)
				members = append(members, member{c, scaled(t.Price, func(x float64) float64 { return x * z })})
			}
		}
	}
	t := modified.tables(db)
	t.members = db.From(members)
	t.byMonth = func(q *engine.Frame) *engine.Frame {
		early, h := pick(s.dice, numbers...), draw(s, "h", 0, numbers)
		s.assignments = append(s.assignments, whatif.Set("k", early).Where("Mo IS NULL OR Mo = 'Jan'"))
		return q.With("Price", "Price * if(Mo IS NULL OR Mo = 'Jan', $1, 1) + $2", early, h)
	}
	return t
}
