package engine_test

import (
	"cmp"
	"flag"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var randomQueries = flag.Int("queries", 250, "how many random queries to check against the naive evaluator")

// Random queries over every builder must give the naive evaluator's rows, in its order. Query n comes from seed n.
func TestRandomQueries(t *testing.T) {
	db := open(t)
	reached := map[string]int{} // for each builder, how often it gave rows
	for seed := range testengine.Cases(*randomQueries) {
		g := &generator{dice: &dice{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}, db: db, reached: reached}
		q := g.query(2 + g.IntN(7))
		code := (*lazy.Frame)(q.frame).Code()
		got, err := q.frame.Collect(t.Context())
		require.NoError(t, err, "seed %d: %s", seed, code)
		require.Equal(t, q.collect(), got, "seed %d: %s", seed, code)
		n, err := q.frame.Count(t.Context()) // a count prunes every column that it can
		require.NoError(t, err, "seed %d: %s", seed, code)
		require.EqualValues(t, len(got), n, "seed %d: %s", seed, code)
	}
	frame := reflect.TypeFor[*engine.Frame]()
	for method := range frame.Methods() {
		if !testing.Short() && method.Type.NumOut() == 1 && method.Type.Out(0) == frame {
			assert.Greater(t, reached[method.Name], 3, "%s is hardly tested", method.Name)
		}
	}
}

// query is a frame with the naive evaluator's result for it.
type query struct {
	frame *engine.Frame
	table
}

type generator struct {
	*dice
	db      *engine.Session
	reached map[string]int
}

var joins = map[string]func(*engine.Frame, *engine.Frame, string) *engine.Frame{
	"Join": (*engine.Frame).Join, "LeftJoin": (*engine.Frame).LeftJoin, "RightJoin": (*engine.Frame).RightJoin,
	"FullJoin": (*engine.Frame).FullJoin, "SemiJoin": (*engine.Frame).SemiJoin, "AntiJoin": (*engine.Frame).AntiJoin,
}

func (g *generator) query(steps int) query {
	q := g.source()
	for range steps {
		next := pick(g.dice, g.choose, g.with, g.rename, g.drop, g.where, g.flatten, g.explode, g.explode, g.pack, g.nest,
			g.join, g.join, g.agg, g.union, g.distinct, g.distinctOn, g.orderBy, g.orderBy, g.limit)(q)
		if len(next.rows) > 60 {
			continue
		}
		if next.frame != q.frame && len(next.rows) > 0 {
			g.reached[(*lazy.Frame)(next.frame).Call().Name]++
		}
		q = next
	}
	return q
}

// source draws a few rows with NULLs at every depth, empty lists and duplicates.
func (g *generator) source() query {
	number, text := shape{kind: "int"}, shape{kind: "text"}
	list := func(member shape) shape { return shape{g.name(), "list", []shape{member}} }
	member := shape{"", "struct", []shape{number.as(g.name()), list(text)}}
	columns := []shape{number.as(g.name()), text.as(g.name()), list(number), list(member)}
	// One field has a column's name, which Flatten must shadow.
	columns = append(columns, shape{g.name(), "struct", []shape{columns[0], text.as(g.name()), list(number)}})
	row := shape{kind: "struct", parts: columns}
	t := table{columns: columns}
	rows := reflect.Zero(reflect.SliceOf(goType(row)))
	for range pick(g.dice, 0, 3, 4, 5, 5, 6, 6, 7, 8, 9) {
		values := g.fields(row)
		if len(t.rows) > 0 && g.IntN(4) == 0 {
			values = pick(g.dice, t.rows...).values
		}
		t.rows, rows = append(t.rows, record{values: values}), reflect.Append(rows, goValue(values, row))
	}
	return query{g.db.From(rows.Interface()), t}
}

func (g *generator) fields(s shape) []any {
	values := make([]any, len(s.parts))
	for i, part := range s.parts {
		values[i] = g.value(part)
	}
	return values
}

func (g *generator) value(s shape) any {
	switch {
	case g.IntN(6) == 0:
		return nil
	case s.kind == "int":
		return g.Int64N(4) - 1
	case s.kind == "text":
		return pick(g.dice, "a", "b", "B", "")
	case s.kind == "struct":
		return g.fields(s)
	}
	members := make([]any, g.IntN(4))
	for i := range members {
		members[i] = g.value(s.parts[0])
	}
	return members
}

// goType declares a shape, so that a column has its type even where it holds only NULLs.
func goType(s shape) reflect.Type {
	var fields []reflect.StructField
	switch s.kind {
	case "int":
		return reflect.TypeFor[*int64]()
	case "text":
		return reflect.TypeFor[*string]()
	case "list":
		return reflect.PointerTo(reflect.SliceOf(goType(s.parts[0])))
	}
	for _, part := range s.parts {
		tag := reflect.StructTag(`json:"` + part.name + `"`)
		fields = append(fields, reflect.StructField{Name: strings.ToUpper(part.name), Type: goType(part), Tag: tag})
	}
	return reflect.PointerTo(reflect.StructOf(fields))
}

func goValue(value any, s shape) reflect.Value {
	if value == nil {
		return reflect.Zero(goType(s))
	}
	pointer := reflect.New(goType(s).Elem())
	parts, nested := value.([]any)
	if !nested {
		pointer.Elem().Set(reflect.ValueOf(value))
	}
	for i, part := range parts {
		if s.kind == "list" {
			pointer.Elem().Set(reflect.Append(pointer.Elem(), goValue(part, s.parts[0])))
		} else {
			pointer.Elem().Field(i).Set(goValue(part, s.parts[i]))
		}
	}
	return pointer
}

func texts(terms []term) []string {
	out := make([]string, len(terms))
	for i, t := range terms {
		out[i] = t.text
	}
	return out
}

func (g *generator) aliased(t term) term {
	t.name = g.name()
	t.text += " AS " + t.name
	return t
}

func without(all, gone []term) []term {
	return slices.DeleteFunc(slices.Clone(all), func(t term) bool {
		return slices.ContainsFunc(gone, func(other term) bool { return other.name == t.name })
	})
}

func (g *generator) choose(q query) query {
	terms := append(some(g.dice, columnTerms(q.columns)), g.aliased(g.scalar(q.columns, 2)))
	return query{q.frame.Select(texts(terms)...), q.project(terms)}
}

func (g *generator) with(q query) query {
	terms, t := columnTerms(q.columns), g.scalar(q.columns, 2)
	if i := g.IntN(2 * len(terms)); i < len(terms) {
		t.name = terms[i].name
		terms[i] = t
	} else {
		t.name = g.name()
		terms = append(terms, t)
	}
	return query{q.frame.With(t.name, t.text), q.project(terms)}
}

func (g *generator) rename(q query) query {
	if g.IntN(2) == 0 {
		return query{q.frame.As("r" + g.name()), q.table}
	}
	terms := columnTerms(q.columns)
	t := &terms[g.IntN(len(terms))]
	t.name = g.name()
	return query{q.frame.Rename(t.text, t.name), q.project(terms)}
}

func (g *generator) drop(q query) query {
	terms := columnTerms(q.columns)
	if len(terms) == 1 {
		return q
	}
	gone := []term{pick(g.dice, terms...)}
	return query{q.frame.Drop(gone[0].name), q.project(without(terms, gone))}
}

func (g *generator) where(q query) query {
	condition := g.condition(q.columns, 2)
	return query{q.frame.Where(condition.text), q.where(condition)}
}

func (g *generator) flatten(q query) query {
	terms := columnTerms(q.columns)
	structs := paths(terms, "struct")
	if len(structs) == 0 {
		return q
	}
	from := pick(g.dice, structs...)
	return query{q.frame.Flatten(from.text), q.project(append(without(terms, from.fields()), from.fields()...))}
}

func (g *generator) explode(q query) query {
	lists := paths(columnTerms(q.columns), "list")
	if len(lists) == 0 {
		return q
	}
	list, name := pick(g.dice, lists...), g.name()
	if g.IntN(2) == 0 {
		return query{q.frame.ExplodeOuter(list.text, name), q.explode(list, name, true)}
	}
	return query{q.frame.Explode(list.text, name), q.explode(list, name, false)}
}

func (g *generator) pack(q query) query {
	terms := columnTerms(q.columns)
	chosen, name := some(g.dice, terms), g.name()
	return query{q.frame.Pack(name, texts(chosen)...), q.project(append(without(terms, chosen), packed(name, chosen)))}
}

func (g *generator) nest(q query) query {
	terms := columnTerms(q.columns)
	chosen, name := some(g.dice, terms), g.name()
	return query{q.frame.Nest(name, texts(chosen)...), q.group(without(terms, chosen), []fold{listOf(packed(name, chosen))})}
}

func (g *generator) join(q query) query {
	kind, other := pick(g.dice, slices.Sorted(maps.Keys(joins))...), g.query(g.IntN(3))
	both := slices.Concat(q.columns, other.columns)
	terms := columnTerms(both)
	left, right := paths(terms[:len(q.columns)], "int"), paths(terms[len(q.columns):], "int")
	on := g.condition(both, 1)
	if len(left) > 0 && len(right) > 0 && g.IntN(4) > 0 {
		a, b := pick(g.dice, left...), pick(g.dice, right...)
		equal := compared(a, "=", b)
		if a.text == a.name && b.text == b.name && g.IntN(2) == 0 {
			joined := q.join(kind, other.table, equal.eval)
			if len(joined.columns) == len(both) { // the shared column comes out once, from whichever side has it
				terms[slices.IndexFunc(terms, func(t term) bool { return t.name == a.name })].eval = func(row []any) any {
					return cmp.Or(a.eval(row), b.eval(row))
				}
				joined = joined.project(without(terms, []term{b}))
			}
			return query{joins[kind](q.frame, other.frame.Rename(b.name, a.name), a.name), joined}
		}
		on = pick(g.dice, equal, call("bool", "%s AND %s", connective(false), equal, on))
	}
	return query{joins[kind](q.frame, other.frame, on.text), q.join(kind, other.table, on.eval)}
}

func (g *generator) agg(q query) query {
	folds := []fold{g.fold(q.columns), g.fold(q.columns)}
	if g.IntN(4) == 0 {
		return query{q.frame.Agg(folds[0].text, folds[1].text), q.group(nil, folds)}
	}
	keys := some(g.dice, []term{pick(g.dice, columnTerms(q.columns)...), g.aliased(g.scalar(q.columns, 1))})
	return query{q.frame.GroupBy(texts(keys)...).Agg(folds[0].text, folds[1].text), q.group(keys, folds)}
}

// union adds some of the frame's own rows, with their columns in another order.
func (g *generator) union(q query) query {
	other, names := pick(g.dice, g.where, g.limit)(q), texts(columnTerms(q.columns))
	slices.Reverse(names)
	return query{q.frame.Union(other.frame.Select(names...)), q.union(other.table)}
}

func (g *generator) distinct(q query) query {
	return query{q.frame.Distinct(), q.group(columnTerms(q.columns), nil)}
}

func (g *generator) distinctOn(q query) query {
	scalars := paths(columnTerms(q.columns), "int", "text", "bool")
	if len(scalars) == 0 {
		return q
	}
	key, sorted := pick(g.dice, scalars...), g.orderBy(q)
	first, seen := sorted.limit(len(sorted.rows)), map[any]bool{}
	first.rows = slices.DeleteFunc(slices.Clone(first.rows), func(row record) bool {
		value := key.eval(row.values)
		defer func() { seen[value] = true }()
		return seen[value]
	})
	return query{sorted.frame.DistinctOn(key.text), first}
}

func (g *generator) orderBy(q query) query {
	scalars := paths(columnTerms(q.columns), "int", "text", "bool")
	if len(scalars) == 0 {
		return q
	}
	keys := []term{pick(g.dice, scalars...), pick(g.dice, scalars...)}[:1+g.IntN(2)]
	for i := range keys {
		keys[i].text += pick(g.dice, "", " DESC") + pick(g.dice, "", " NULLS FIRST")
	}
	return query{q.frame.OrderBy(texts(keys)...), q.ranked(func(a, b record) int {
		for _, key := range keys {
			x, y := key.eval(a.values), key.eval(b.values)
			order, anyNull := compare(x, y), x == nil || y == nil
			if anyNull && strings.Contains(key.text, "FIRST") || !anyNull && strings.Contains(key.text, "DESC") {
				order = -order
			}
			if order != 0 {
				return order
			}
		}
		return 0
	})}
}

func (g *generator) limit(q query) query {
	n := pick(g.dice, 0, 1, 2, 3, 3, 4, 4, 5, 6, 8)
	return query{q.frame.Limit(n), q.limit(n)}
}
