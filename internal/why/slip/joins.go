package slip

// This file has the rules for a join that is there.

import (
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/why/outline"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// retypes has what it costs to have meant each type of join, by the type that was written.
var retypes = map[string][]struct {
	to   string
	cost float64
	way  direction
}{
	"INNER": {{"LEFT", 3.5, widens}, {"SEMI", 5, narrows}, {"RIGHT", 5, widens}, {"FULL", 6, widens}, {"ANTI", 7, either}},
	"LEFT":  {{"INNER", 3, narrows}, {"FULL", 5, widens}, {"RIGHT", 5.5, either}, {"ANTI", 6, narrows}, {"SEMI", 6, narrows}},
	"RIGHT": {{"INNER", 3, narrows}, {"LEFT", 4, either}, {"FULL", 5, widens}},
	"FULL":  {{"LEFT", 3.5, narrows}, {"INNER", 3.5, narrows}, {"RIGHT", 5, narrows}},
	"SEMI":  {{"INNER", 4.5, widens}, {"ANTI", 5, either}},
	"ANTI":  {{"SEMI", 5, either}},
}

// retypeJoin tries the other types of join. A run of outer joins also turns inner as a whole, and the other way round.
func retypeJoin(c *Case, b *outline.Block) {
	runs := map[string]outline.Patch{}
	for _, table := range b.Tables {
		for _, r := range retypes[table.Join] {
			hides := r.to == "SEMI" || r.to == "ANTI"
			traced := c.traced() || c.Symptom == nil && c.Read != nil // so is each stage in which a value goes wrong
			if hides && b.IsSQL() && len(uses(table)) > 0 || traced && r.way == widens && table.Join != "SEMI" {
				continue
			}
			c.offer(Edit{Cost: r.cost, Hope: c.going(r.way), Patch: table.Retyped(r.to)})
			if c.Symptom != nil && (table.Join+r.to == "INNERLEFT" || table.Join+r.to == "LEFTINNER") {
				runs[r.to] = append(runs[r.to], table.Retyped(r.to)...)
			}
		}
	}
	for _, to := range []string{"INNER", "LEFT"} {
		if len(runs[to]) > 1 {
			c.plain(5, runs[to])
		}
	}
}

// retypeExplode keeps the rows with an empty list, or drops them.
func retypeExplode(c *Case, b *outline.Block) {
	if other := map[string]string{"Explode": "ExplodeOuter", "ExplodeOuter": "Explode"}[b.Name()]; other != "" {
		c.plain(3.5, b.Rename(other))
	}
}

// joinSubquery makes a join of an IN, so that a row counts once for each partner.
func joinSubquery(c *Case, b *outline.Block) {
	if where := b.Clause("WHERE"); where != nil && (c.Symptom == nil || c.Symptom.Few > 0 || b.Groups) {
		for _, conjunct := range where.Split("AND") {
			if conjunct.Class == "SUBQUERY" && conjunct.Child != nil {
				c.offer(Edit{Cost: 5.5, Hope: c.going(widens), Patch: b.JoinInstead(conjunct)})
			}
		}
	}
}

// key is an equality of a table's column with one of an earlier table.
type key struct {
	test
	earlier, own outline.Expr
}

// keys lists those of a table's ON or, after a comma, of WHERE.
func keys(table *outline.Table) (found []key) {
	clause := table.On
	if table.Join == "" {
		clause = table.Block.Clause("WHERE")
	}
	if clause == nil {
		return nil
	}
	for _, conjunct := range clause.Split("AND") {
		if t, ok := testOf(conjunct); ok && t.joins() {
			for _, k := range []key{{t, t.subject, t.others[0]}, {t, t.others[0], t.subject}} {
				if table.Has(k.own.Column()) && slices.Contains(table.Earlier(), k.earlier.Column()) {
					found = append(found, k)
				}
			}
		}
	}
	return found
}

// doubt says in bits how little a join's keys look like keys to each other.
func (c *Case) doubt(k key) float64 {
	a, b := k.earlier.Column().Source(), k.own.Column().Source()
	if a == nil || b == nil {
		return 0
	}
	return min(6, c.Data.Link(a, b))
}

// completeKey adds an equality to a join, of two columns that have one name or are keys to each other.
func completeKey(c *Case, b *outline.Block) {
	for _, table := range b.Tables {
		known := keys(table)
		unjoined := table.Join == "" && len(known) == 0 // after a comma, the whole key may be forgotten
		before := table.Earlier()
		words := lists.Map(before, func(column *outline.Column) []string { return profile.Words(column.Name()) })
		for _, own := range table.Columns() {
			if !profile.Plain(own.Type()) || slices.ContainsFunc(known, func(k key) bool { return k.own.Column() == own }) {
				continue
			}
			name := profile.Words(own.Name())
			for i, earlier := range before {
				cost := 5 + c.Data.Link(own.Source(), earlier.Source())
				if slices.Equal(name, words[i]) && profile.Alike(own.Type(), earlier.Type()) && own.Spelt != earlier.Spelt {
					cost = min(cost-1.5, 5)
				}
				if cost > 7 || unjoined && c.Data.Link(own.Source(), earlier.Source()) > 0 {
					continue
				}
				text := own.Spelt + " = " + earlier.Spelt
				patch := b.AddCondition("WHERE", text)
				if table.On != nil {
					patch = table.On.And(text)
				}
				c.offer(Edit{Cost: cost, Hope: c.going(narrows), Patch: patch})
			}
		}
	}
}

// normaliseKey compares keys without their letter case and their spaces, where more of them then meet.
func normaliseKey(c *Case, b *outline.Block) {
	for _, table := range b.Tables {
		for _, k := range keys(table) {
			left, right := k.earlier.Column().Source(), k.own.Column().Source()
			if left == nil || right == nil || left.Type.Kind != types.KindText || right.Type.Kind != types.KindText {
				continue
			}
			most := meeting(left, right, func(s string) string { return s })
			for _, form := range []struct {
				open, shut string
				apply      func(string) string
			}{
				{"lower(", ")", strings.ToLower}, {"trim(", ")", strings.TrimSpace},
				{"lower(trim(", "))", func(s string) string { return strings.ToLower(strings.TrimSpace(s)) }},
			} {
				if n := meeting(left, right, form.apply); n > most {
					most = n
					c.plain(2.5, k.Edit(k.earlier.Put(form.open+k.earlier.Written()+form.shut), k.own.Put(form.open+k.own.Written()+form.shut)))
				}
			}
		}
	}
}

// meeting counts the pairs of distinct values that are equal in some form.
func meeting(a, b *profile.Column, form func(string) string) (n int) {
	forms := map[string]int{}
	for text := range a.Counts {
		forms[form(text)]++
	}
	for text := range b.Counts {
		n += forms[form(text)]
	}
	return n
}

// uses lists the places that read a table, other than the join which brings it in.
func uses(table *outline.Table) (found []outline.Expr) {
	own := table.On
	if tables := table.Block.Tables; table == tables[0] && len(tables) > 1 {
		own = tables[1].On
	}
	for _, whole := range table.Block.Exprs() {
		for e := range whole.All() {
			if (own == nil || whole != own.Expr) && e.Meant() == nil && (table.Has(e.Column()) || e.Class == "STAR" && strings.EqualFold(e.Table, table.Alias)) {
				found = append(found, e)
			}
		}
	}
	return found
}

// dropJoin takes a table out. What read its key reads the other side's, and a count of its rows counts all.
func dropJoin(c *Case, b *outline.Block) {
	for i, table := range b.Tables {
		if len(b.Tables) < 2 || i > 0 && table.Join == "" {
			continue
		}
		joined := keys(b.Tables[max(i, 1)])
		e := Edit{Cost: 4.5, Patch: table.Dropped()}
		for _, k := range joined {
			e.Hope = c.doubt(k) / 2
		}
		for _, use := range uses(table) {
			patch, cost := standIn(use, table, joined)
			if e.Cost += cost; len(patch) == 0 {
				e.Patch = nil
				break
			}
			e.Patch = outline.All(e.Patch, patch)
		}
		e.Cost = min(e.Cost, 7.5)
		c.offer(e)
	}
}

// standIn rewrites a use of a table that is taken out.
func standIn(use outline.Expr, table *outline.Table, joined []key) (_ outline.Patch, cost float64) {
	column := use.Column()
	if column == nil {
		return nil, 0
	}
	for _, k := range joined {
		for _, pair := range [][2]outline.Expr{{k.own, k.earlier}, {k.earlier, k.own}} {
			if pair[0].Column() == column {
				return use.Becomes(pair[1].Written()).Quiet(), 0.1
			}
		}
	}
	for _, whole := range use.Block.Exprs() {
		for call := range whole.All() {
			if call.Called() == "count" && len(call.Children) == 1 && call.Children[0] == use.Expr && call.IsAggregate() {
				return call.Becomes(call.Text.Of(call.Text.Tokens[call.Text.First(call.Place())].Span) + "(*)"), 1
			}
		}
	}
	for _, other := range use.Block.Columns {
		if !table.Has(other) && strings.EqualFold(other.Name(), column.Name()) {
			return use.Becomes(other.Spelt), 1.5
		}
	}
	return nil, 0
}
