package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
)

// This file adds windows, set operations, rollups and subqueries to the model of model.go.

// window adds the column w. Its function op reads by, in partitions of a if that is set, and in the order of b. Peers stay in the
// Order of the rows, so only the functions that treat them alike may follow a join.
func (s *Step) window(rows []Row) []Row {
	compare := s.compare
	var out []Row
	for i, r := range rows {
		var partition, before, upTo []Row
		for j, other := range rows {
			if get(other, s.a) != get(r, s.a) {
				continue
			}
			if partition = append(partition, other); compare(other, r) <= 0 {
				upTo = append(upTo, other)
			}
			if cmp.Or(compare(other, r), j-i) < 0 {
				before = append(before, other)
			}
		}
		slices.SortStableFunc(before, compare)
		ahead := slices.DeleteFunc(slices.Clone(before), func(other Row) bool { return compare(other, r) == 0 })
		var w any
		switch s.op {
		case "row_number":
			w = int64(len(before) + 1)
		case "rank":
			w = int64(len(ahead) + 1)
		case "dense_rank":
			w = int64(len(slices.CompactFunc(ahead, func(x, y Row) bool { return compare(x, y) == 0 })) + 1)
		case "lag":
			if len(before) > 0 {
				w = get(before[len(before)-1], s.by)
			}
		case "sum":
			w = s.total(upTo, s.by)
		default:
			w = s.total(partition, s.by)
		}
		out = append(out, merge(r, Row{"w": w}))
	}
	return out
}

// compare orders two rows as the window does.
func (s *Step) compare(x, y Row) int {
	a, b := get(x, s.b), get(y, s.b)
	if s.descending && a != nil && b != nil {
		a, b = b, a
	}
	return Order(a, b)
}

func (s *Step) windowText() string {
	partition, direction, frame := "", "", ""
	if s.a != "" {
		partition = "PARTITION BY " + s.a
	}
	if s.descending {
		direction = " DESC"
	}
	if s.op == "max" {
		frame = " ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
	}
	return fmt.Sprintf("%s(%s) OVER (%s ORDER BY %s%s%s)", s.op, s.by, partition, s.b, direction, frame)
}

// total applies the step's aggregate to an attribute of some rows.
func (s *Step) total(rows []Row, attribute string) any {
	if groups := (&Step{Kind: "Agg", op: s.op, b: attribute}).group(rows); len(groups) > 0 {
		return groups[0]["h"]
	}
	return map[string]any{"count": int64(0)}[s.op]
}

// first keeps the first row of each g, or of each g and h once its key is given up.
func (s *Step) first(rows []Row) (out []Row) {
	for _, r := range rows {
		if !slices.ContainsFunc(out, func(kept Row) bool { return kept["g"] == r["g"] && (s.op == "" || kept["h"] == r["h"]) }) {
			out = append(out, r)
		}
	}
	return out
}

// compareSets is the set operation op.
func (s *Step) compareSets(left, right []Row) (out []Row) {
	if right = slices.Clone(right); !strings.HasSuffix(s.op, "ALL") {
		left = (&Step{op: "whole"}).first(left)
	}
	for _, l := range left {
		i := slices.IndexFunc(right, func(r Row) bool { return l["g"] == r["g"] && l["h"] == r["h"] })
		if i >= 0 {
			right = slices.Delete(right, i, i+1)
		}
		if (i >= 0) == strings.HasPrefix(s.op, "INTERSECT") {
			out = append(out, l)
		}
	}
	return out
}

// subqueries test the attribute $ against the k of the table r.
var subqueries = map[string]string{
	"in": "$ IN (SELECT k FROM r)", "not in": "$ NOT IN (SELECT k FROM r)", "all": "$ >= ALL (SELECT k FROM r)",
	"exists": "EXISTS (FROM r WHERE k = $)", "not exists": "NOT EXISTS (FROM r WHERE k = $)", "count": "(SELECT count(*) FROM r WHERE k < $) > 1",
}

// either keeps the rows that pass cond, or whose b passes the subquery op.
func (s *Step) either(rows, others []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(r Row) bool {
		v := get(r, s.b)
		var equal, less, unknown int
		for _, other := range others {
			switch k := other["k"]; {
			case k == nil || v == nil:
				unknown++
			case k == v:
				equal++
			case Order(k, v) < 0:
				less++
			}
		}
		return !s.cond.holds(r) && !map[string]bool{
			"in": equal > 0, "not in": equal+unknown == 0, "all": equal+less == len(others), "exists": equal > 0, "not exists": equal == 0, "count": less > 1,
		}[s.op]
	})
}

// sql builds a step that only SQL can state.
func (s *Step) sql(db *engine.Session, in [2]*engine.Frame) *engine.Frame {
	text := "FROM l " + s.op + " FROM r"
	switch s.Kind {
	case "Rollup":
		return db.SQL(fmt.Sprintf("SELECT %s AS g, %s(%s) AS h FROM l GROUP BY ROLLUP (%[1]s)", s.a, s.op, s.b), engine.Tables{"l": in[0]})
	case "Either":
		text = "FROM l WHERE " + s.cond.condition() + " OR " + strings.Replace(subqueries[s.op], "$", s.b, 1)
	}
	return db.SQL(text, engine.Tables{"l": in[0], "r": in[1]})
}

// inOrder reports whether a step's rows come in the order of its table.
func (s *Step) inOrder() bool {
	return s.Kind == "From" || slices.Contains([]string{"Where", "Flatten", "Explode", "Select"}, s.Kind) && s.Inputs[0].inOrder()
}
