package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

var slotPattern = regexp.MustCompile(`«([a-z]+)\d? ?([\w.]*): ([^»]*)»`)

// slot is a place where a query can go wrong.
type slot struct {
	spelling, kind, source, right string
}

func (q query) slots(kind string) []slot {
	var slots []slot
	for _, m := range slotPattern.FindAllStringSubmatch(strings.Join(q.steps, "\n"), -1) {
		if s := (slot{m[0], m[1], m[2], m[3]}); (kind == "" || s.kind == kind) && !slices.Contains(slots, s) {
			slots = append(slots, s)
		}
	}
	return slots
}

// injector makes faults. Wrong constants come from the data and wrong attributes from the schema, both at random, so
// the faults owe nothing to what the search finds likely.
type injector struct {
	*rand.Rand
	db     *engine.Session
	tables engine.Tables
}

// build makes the query, with the wrong texts in the slots that have one.
func (in *injector) build(q query, wrong map[slot]string) *engine.Frame {
	fill := func(text string) string {
		for _, s := range q.slots("") {
			replacement, faulty := wrong[s]
			if !faulty {
				replacement = s.right
			}
			text = strings.ReplaceAll(text, s.spelling, replacement)
		}
		return text
	}
	if len(q.steps) == 1 {
		return in.db.SQL(fill(q.steps[0]), in.tables)
	}
	f := in.tables[q.steps[0]]
	var keys []string
	for _, step := range q.steps[1:] {
		args := strings.Split(step, "|")
		for i := range args {
			args[i] = fill(args[i])
		}
		switch name, args := args[0], args[1:]; name {
		case "Where":
			f = f.Where(args[0])
		case "Select":
			f = f.Select(args...)
		case "Flatten":
			f = f.Flatten(args[0])
		case "Explode":
			f = f.Explode(args[0], args[1])
		case "ExplodeOuter":
			f = f.ExplodeOuter(args[0], args[1])
		case "Join":
			f = f.Join(in.tables[args[0]], args[1])
		case "LeftJoin":
			f = f.LeftJoin(in.tables[args[0]], args[1])
		case "GroupBy":
			keys = args
		case "Agg":
			f = f.GroupBy(keys...).Agg(args...)
		case "Nest":
			f = f.Nest(args[0], args[1:]...)
		case "OrderBy":
			f = f.OrderBy(args...)
		case "Limit":
			n, _ := strconv.Atoi(args[0])
			f = f.Limit(n)
		default:
			panic("faults: no builder " + name)
		}
	}
	return f
}

// wrong returns another text for a slot, or nothing if there is none.
func (in *injector) wrong(ctx context.Context, s slot) (string, error) {
	switch s.kind {
	case "comparison":
		others := slices.DeleteFunc([]string{"=", "<>", "<", "<=", ">", ">="}, func(op string) bool { return op == s.right })
		return others[in.IntN(len(others))], nil
	case "type", "outer":
		return strings.NewReplacer("LEFT ", "", "Left", "", "Outer", "").Replace(s.right), nil
	case "limit":
		n, err := strconv.Atoi(s.right)
		return strconv.Itoa(1 + in.IntN(max(1, n-1))), err
	case "range":
		return in.shifted(s.right), nil
	case "constant":
		return in.value(ctx, s.source)
	case "extra":
		value, err := in.value(ctx, s.source)
		return s.source[strings.LastIndex(s.source, ".")+1:] + " <> " + value, err
	default:
		return in.sibling(ctx, s)
	}
}

func (in *injector) shifted(start string) string {
	by := (1 + in.IntN(4)) * (2*in.IntN(2) - 1)
	if strings.HasPrefix(start, "DATE") {
		return fmt.Sprintf("(%s + INTERVAL (%d) %s)::DATE", start, by, []string{"MONTH", "YEAR"}[in.IntN(2)])
	}
	if strings.Contains(start, ".") {
		return fmt.Sprintf("%s + %.2f", start, float64(by)/100)
	}
	return fmt.Sprintf("%s + %d", start, 3*by)
}

// value picks one of the values of a top-level attribute.
func (in *injector) value(ctx context.Context, source string) (string, error) {
	table, column, _ := strings.Cut(source, ".")
	distinct := in.tables[table].Select(column + " AS v").Where("v IS NOT NULL").Distinct()
	schema, err := distinct.Schema(ctx)
	if err != nil {
		return "", err
	}
	var values []string
	if err := distinct.Select("v::VARCHAR").Scan(ctx, &values); err != nil {
		return "", err
	}
	switch value := values[in.IntN(len(values))]; schema.Columns[0].Type {
	case "date":
		return "DATE " + engine.Lit(value), nil
	case "text":
		return engine.Lit(value), nil
	default:
		return value, nil
	}
}

// sibling replaces the last name of a path by that of another attribute with the same parent and the same type.
func (in *injector) sibling(ctx context.Context, s slot) (string, error) {
	path := strings.Split(s.source, ".")
	schema, err := in.tables[path[0]].Schema(ctx)
	if err != nil {
		return "", err
	}
	var siblings []engine.Field
	own := engine.Field{Fields: schema.Columns}
	for _, name := range path[1:] {
		siblings = own.Fields
		i := slices.IndexFunc(siblings, func(f engine.Field) bool { return f.Name == name })
		if i < 0 {
			return "", fmt.Errorf("there is no attribute %s", s.source)
		}
		own = siblings[i]
	}
	siblings = slices.DeleteFunc(slices.Clone(siblings), func(f engine.Field) bool { return f.Name == own.Name || f.Type != own.Type })
	if len(siblings) == 0 {
		return "", nil
	}
	return strings.TrimSuffix(s.right, own.Name) + siblings[in.IntN(len(siblings))].Name, nil
}
