package assist

// This file completes the names of what-if's variables, and the columns of its results.

import (
	"context"
	"errors"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
)

// variableAt gives the argument that names a variable, for the functions and methods of whatif that have one.
var variableAt = map[string]int{"Set": 0, "Slider": 0, "Dropdown": 0, "Sweep": 1, "Solve": 1}

// whatIf returns the name of the function or method of whatif that a node calls, or "".
func (r *request) whatIf(n ast.Node) (string, *ast.CallExpr) {
	if call, ok := n.(*ast.CallExpr); ok {
		if f, ok := typeutil.Callee(r.draft.Info, call).(*types.Func); ok && f.Pkg() != nil && f.Pkg().Name() == "whatif" {
			return f.Name(), call
		}
	}
	return "", nil
}

// completeWhatIf completes in the string at the end of a path. It reports false if that names no variable and no cell.
func (r *request) completeWhatIf(t text, nodes []ast.Node) (Completion, bool) {
	if len(nodes) < 2 {
		return Completion{}, false
	}
	name, call := r.whatIf(nodes[len(nodes)-2])
	if call == nil {
		return Completion{}, false
	}
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return arg == nodes[len(nodes)-1] })
	var all []Match
	switch at, takesOne := variableAt[name]; {
	case name == "CellOf" && i == 0:
		for _, c := range r.resultColumns(r.provenances(nodes)) {
			all = add(all, Match{c.Name, "property", c.Type.Brief()})
		}
	case takesOne && i == at && strings.Contains(t.before(), "["):
		start := strings.Index(t.before(), "[") + 1
		return t.offer(start, r.keys(r.provenances(nodes), t.before(), strings.Contains(t.value[t.cursor:], "]"))), true
	case takesOne && i == at, name == "Sensitivity" && i >= 2:
		all = r.families(r.provenances(nodes))
	default:
		return Completion{}, false
	}
	return t.offer(0, starting(t.before(), all)), true
}

// provenances returns the one whose method is called around the end of a path, or else all that are in scope.
func (r *request) provenances(nodes []ast.Node) (found []*provenance.Provenance) {
	all := cell.All[*whatif.Provenance](r.session)
	for _, n := range slices.Backward(nodes) {
		if _, call := r.whatIf(n); call != nil {
			if method, ok := call.Fun.(*ast.SelectorExpr); ok && evaluate[*whatif.Provenance](r, method.X) != nil {
				all = map[string]*whatif.Provenance{"": evaluate[*whatif.Provenance](r, method.X)}
				break
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if p := (*provenance.Provenance)(all[name]); p.Check() == nil {
			found = append(found, p)
		}
	}
	return found
}

// calls yields the cell's own calls of whatif.
func (r *request) calls(yield func(string, *ast.CallExpr) bool) {
	for _, root := range r.draft.Roots {
		for n := range ast.Preorder(root) {
			if name, call := r.whatIf(n); call != nil && !yield(name, call) {
				return
			}
		}
	}
}

// resultColumns lists the columns of some provenances' results, and of each query that the cell is about to provision.
func (r *request) resultColumns(known []*provenance.Provenance) (columns []plan.Column) {
	for name, call := range r.calls {
		if name == "Provision" && len(call.Args) > 1 {
			columns = append(columns, r.columns(evaluate[*engine.Frame](r, call.Args[1]))...)
		}
	}
	for _, p := range known {
		columns = append(columns, p.Model().Finish.Columns()...)
	}
	return plan.Visible(columns)
}

// families lists those of some provenances, and those that the cell is about to declare.
func (r *request) families(known []*provenance.Provenance) (matches []Match) {
	for _, p := range known {
		for _, f := range p.Model().Families {
			matches = add(matches, Match{f.Name, "instance", string(f.Kind)})
		}
	}
	for name, call := range r.calls {
		switch n := len(call.Args); {
		case name == "Parameterize" && n == 4:
			for _, family := range slices.Sorted(maps.Keys(evaluate[whatif.Defaults](r, call.Args[3]))) {
				matches = add(matches, Match{family, "instance", string(provenance.Value)})
			}
		case name == "Choice" && n > 2, name == "Optional" && n == 2:
			if family, _, _ := strings.Cut(evaluate[string](r, call.Args[min(n-1, 2)]), "["); family != "" {
				matches = add(matches, Match{Text: strings.TrimSpace(family), Kind: "instance"})
			}
		}
	}
	return matches
}

var errEnough = errors.New("enough")

// keys lists the keys that the start of a variable's name could go on to, as far as they are read in time.
func (r *request) keys(known []*provenance.Provenance, typed string, closed bool) (matches []Match) {
	family, prefix, _ := strings.Cut(typed, "[")
	ctx, cancel := context.WithDeadline(r.background, r.deadline)
	defer cancel()
	for _, p := range known {
		for _, f := range p.Model().Families {
			if !strings.EqualFold(f.Name, strings.TrimSpace(family)) || len(f.Key) == 0 {
				continue
			}
			_ = p.Variables(ctx, f, nil, func(v provenance.Variable) error { // after an error, those so far are offered
				key := v.Name()[len(f.Name)+1:]
				if closed {
					key = strings.TrimSuffix(key, "]")
				}
				if hasPrefixFold(key, prefix) {
					matches = add(matches, Match{Text: key, Kind: "instance"})
				}
				if len(matches) >= maxMatches {
					return errEnough
				}
				return nil
			})
		}
	}
	return matches
}
