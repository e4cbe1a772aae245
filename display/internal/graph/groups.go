package graph

// This file gathers operators under the names of their models, views and CTEs.

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/site"
)

// box is an operator, or a fold around the boxes of a model, a view or a CTE.
type box struct {
	name, place string
	members     []*box // nil for an operator
	ids         []int  // of the operators in it, in order
	inputs      []int  // the operators outside it that those read
}

// scope is a call of SQL, or one CTE of it.
type scope struct {
	call      *lazy.Frame
	name, cte string
}

// group returns the outermost boxes, and a name for each operator whose rows are those of a table or a fold.
func group(operators []plan.Operator) ([]*box, map[int]string) {
	top, folds, views, names := &box{}, map[scope]*box{}, viewsOf(operators), map[int]string{}
	for i, scopes := range scopesOf(operators, views) {
		op, within := operators[i], top
		if call, _ := op.Call.(*lazy.Frame); op.Inputs == nil {
			names[op.ID] = cmp.Or(views[call], path.Base(op.Text))
			if op.Text == "" || len(op.Text) > 200 {
				names[op.ID] = views[call]
			}
		}
		for _, s := range scopes {
			if folds[s] == nil {
				folds[s] = &box{name: cmp.Or(s.cte, s.name)}
				within.members = append(within.members, folds[s])
			}
			within = folds[s]
			if within.ids = append(within.ids, op.ID); op.Call == any(s.call) && s.cte == "" {
				within.place = fileOf(op.Position)
			}
		}
		within.members = append(within.members, &box{ids: []int{op.ID}})
	}
	var finish func(b *box)
	finish = func(b *box) {
		for _, id := range b.ids {
			for _, input := range operators[id-1].Inputs {
				if _, own := slices.BinarySearch(b.ids, input); !own && (b.members == nil || !slices.Contains(b.inputs, input)) {
					b.inputs = append(b.inputs, input)
				}
			}
		}
		slices.SortFunc(b.members, func(x, y *box) int { return x.ids[len(x.ids)-1] - y.ids[len(y.ids)-1] })
		for _, member := range b.members {
			if finish(member); member.members != nil {
				names[member.ids[len(member.ids)-1]] = member.name
			}
		}
	}
	finish(top)
	return top.members, names
}

// fileOf names the cell or the model's file that a whole view is written in, or else gives the place of its call.
func fileOf(at site.Position) string {
	if site.InCommand(at) {
		return fmt.Sprint("cell ", at.Cell)
	}
	if at.Model != "" {
		at.Line = 0
	}
	return markup.Name(at.String(), 100)
}

// scopesOf gives the folds around each operator, the outer first. A table that is in none goes into those that all its readers share.
func scopesOf(operators []plan.Operator, views map[*lazy.Frame]string) [][]scope {
	scopes, readers := make([][]scope, len(operators)), make([][]int, len(operators))
	ctes := lazy.CTEs(operators)
	for i, op := range operators {
		call, _ := op.Call.(*lazy.Frame)
		if name := views[call]; name != "" && call.Call().Name == "SQL" {
			scopes[i] = []scope{{call: call, name: name}}
		}
		if ctes[i] != "" {
			scopes[i] = append(scopes[i], scope{call: call, cte: ctes[i]})
		}
		for _, id := range op.Inputs {
			readers[id-1] = append(readers[id-1], i)
		}
	}
	for i, op := range operators {
		if op.Inputs != nil || scopes[i] != nil || readers[i] == nil {
			continue
		}
		shared := scopes[readers[i][0]]
		for _, reader := range readers[i] {
			for len(shared) > len(scopes[reader]) || !slices.Equal(shared, scopes[reader][:len(shared)]) {
				shared = shared[:len(shared)-1]
			}
		}
		scopes[i] = shared
	}
	return scopes
}

// viewsOf names the calls of a query that are models, or that its SQL reads as tables.
func viewsOf(operators []plan.Operator) map[*lazy.Frame]string {
	names := map[*lazy.Frame]string{}
	root, ok := operators[len(operators)-1].Call.(*lazy.Frame)
	if !ok {
		return names
	}
	for _, f := range root.Calls() {
		call := f.Call()
		if call.Model != nil {
			names[f] = call.Model.Name
		}
		for _, input := range call.Inputs {
			for name, table := range call.Tables {
				if table == input && input.Call().Model == nil && (names[input] == "" || name < names[input]) {
					names[input] = name
				}
			}
		}
	}
	return names
}
