package lineage

// This file fetches what is shown of a lineage: a few rows of each table, and the rows that a polynomial or a sum names.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

const (
	firstRows = 5  // of a table, and of the terms of a sum
	fewRows   = 40 // the most of one operator in a lineage that is small
)

// ranked is a row of a part, with how often it is used.
type ranked struct {
	part         *part
	place, times int64
}

// Describe fetches what only a view needs, unless it has done so already.
func (r *Result) Describe(ctx context.Context) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pending == nil {
		return nil
	}
	defer progress.Step(ctx, "Fetching the source rows")()
	defer compose.Recover(&err)
	compose.Check(r.unchanged(ctx))
	r.pending.ctx = ctx
	r.pending.measureRepeats()
	r.pending.describe()
	r.pending = nil
	return nil
}

func (t *tracer) describe() {
	var parts []*part
	var firsts []plan.Node
	for _, table := range t.result.Tables {
		for _, p := range table.parts {
			if p.share.count > 0 {
				order := compose.Select(p.share.rows, plan.Must(plan.OpNegate, wholeTimes(p.share)), p.share.ids[0])
				parts, firsts = append(parts, p), append(firsts, compose.Limit(order, firstRows, 0))
			}
		}
	}
	first := map[*Table][]ranked{}
	for i, rows := range t.together(firsts) {
		p := parts[i]
		for _, row := range rows {
			r, table := ranked{p, row[1].(int64), -row[0].(int64)}, t.tableOf(p.scans[0])
			p.want(r.place)
			first[table] = append(first[table], r)
		}
	}
	polynomial, sum := t.polynomial(t.classes[t.result.root]), t.largest()
	t.fetchRows(parts)
	t.result.Polynomial, t.result.Sum = polynomial, sum
	for table, rows := range first {
		slices.SortStableFunc(rows, func(a, b ranked) int { return cmp.Compare(b.times, a.times) })
		for _, r := range rows[:min(len(rows), firstRows)] {
			table.First = append(table.First, append(slices.Clip(r.part.rows[r.place]), r.times))
		}
		table.label()
	}
}

func (p *part) want(place int64) {
	if p.rows == nil {
		p.rows = map[int64][]any{}
	}
	p.rows[place] = nil
}

// fetchRows reads the rows that are wanted of each part.
func (t *tracer) fetchRows(parts []*part) {
	for _, p := range parts {
		if isRange(p.scans[0].Source) {
			for place := range p.rows {
				p.rows[place] = []any{place}
			}
			continue
		}
		rows, place := placed(p.scans[0].Source, plan.Origin{})
		places := slices.Sorted(maps.Keys(p.rows))
		bounds := plan.Must(plan.OpBetween, place.Ref(), plan.Int(places[0]), plan.Int(places[len(places)-1]))
		rows = compose.Filter(rows, bounds, among(place.Ref(), lists.Map(places, func(at int64) any { return at })))
		for _, row := range compose.Must(t.session.Fetch(t.ctx, rows)) {
			p.rows[row[len(row)-1].(int64)] = row[:len(row)-1]
		}
		for _, row := range p.rows {
			if row == nil {
				compose.Check(fmt.Errorf("%s changed while its rows were traced", t.tableOf(p.scans[0]).Name))
			}
		}
	}
}

// label chooses the columns that name a table's rows: the first, and if that does not tell the fetched rows apart, one more that does.
// A column called id stands for the first. Rows that still look alike are numbered.
func (table *Table) label() {
	var rows [][]any
	for _, p := range table.parts {
		rows = append(rows, slices.Collect(maps.Values(p.rows))...)
	}
	spell := func(row []any, key []int) string {
		return strings.Join(lists.Map(key, func(i int) string { return brief(row[i], table.Columns[i].Type) }), ", ")
	}
	differ := func(key ...int) bool {
		labels := lists.Map(rows, func(row []any) string { return spell(row, key) })
		slices.Sort(labels)
		return len(slices.Compact(labels)) == len(rows)
	}
	own := table.Columns[:len(table.Columns)-1]
	scalar := slices.IndexFunc(own, func(f types.Field) bool { return !f.Type.Nested() })
	key := []int{max(0, scalar, slices.IndexFunc(own, func(f types.Field) bool { return strings.EqualFold(f.Name, "id") }))}
	for i := 0; i < len(own) && !differ(key...); i++ {
		if differ(key[0], i) {
			key = append(key, i)
		}
	}
	table.Key = lists.Map(key, func(i int) string { return own[i].Name })
	alike, seen := map[string]int{}, map[string]int{}
	for _, row := range rows {
		alike[spell(row, key)]++
	}
	for _, p := range table.parts {
		p.labels = map[int64]Piece{}
		for _, place := range slices.Sorted(maps.Keys(p.rows)) {
			label := spell(p.rows[place], key)
			if seen[label]++; alike[label] > 1 {
				label += fmt.Sprint(" #", seen[label])
			}
			p.labels[place] = Piece{Text: table.Name, Row: true, Key: label}
		}
	}
}

// brief writes a value on one line, and cuts it if it is long.
func brief(value any, t *types.Type) string {
	const most = 40
	text := []rune(strings.Join(strings.Fields(types.Show(value, t)), " "))
	if len(text) > most {
		return string(text[:most-1]) + "…"
	}
	return string(text)
}
