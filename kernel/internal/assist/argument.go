package assist

// This file knows what each string argument of the product holds, and of which frame.

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// role is what a string holds.
type role int

const (
	plain      role = iota // nothing that can be completed
	expression             // SQL over a frame's columns
	column                 // the name of a whole column
	fieldPath              // a column, or a field of a struct
	structPath
	listPath
	attribute // a path that may lead through lists
	condition // an expression over both sides of a join
)

// roles gives the role of each operand after the frame. The last role holds for any further ones.
var roles = map[string][]role{
	"Frame.Select": {expression}, "Frame.GroupBy": {expression}, "Frame.Agg": {expression}, "Grouped.Agg": {expression},
	"Frame.OrderBy": {expression}, "Frame.Where": {expression, plain}, "Frame.With": {column, expression, plain},
	"Frame.Rename": {column, plain}, "Frame.Drop": {column}, "Frame.Pack": {plain, column}, "Frame.Nest": {plain, column},
	"Frame.Flatten": {structPath}, "Frame.Explode": {listPath, plain}, "Frame.ExplodeOuter": {listPath, plain},
	"Frame.Join": {condition}, "Frame.LeftJoin": {condition}, "Frame.RightJoin": {condition}, "Frame.FullJoin": {condition},
	"Frame.SemiJoin": {condition}, "Frame.AntiJoin": {condition}, "Frame.DistinctOn": {expression},
	"whatif.Parameterize": {attribute, attribute}, "whatif.Choice": {attribute, attribute, plain}, "whatif.Optional": {expression},
}

// draftString checks a cell whose cursor is in a string. It returns the string, and the nodes down to it.
func (r *request) draftString(code string, l lexeme, cursor int) (text, []ast.Node) {
	head, tail := closeString(code, l, cursor)
	r.draft = r.session.Scope().Draft(repair(head, tail))
	return decode(head, l.start+1, len(head)-1, cursor, code[l.start]), r.draft.Path(l.start + 1)
}

// completeString completes in the string at the end of a path.
func (r *request) completeString(t text, nodes []ast.Node) Completion {
	if len(nodes) == 0 {
		return Completion{}
	}
	if _, ok := nodes[0].(*ast.ImportSpec); ok {
		var all []Match
		for _, path := range library.Paths() {
			all = append(all, Match{Text: path, Kind: "module"})
		}
		return t.offer(0, starting(t.before(), all))
	}
	// The string may be one part of a longer one.
	for ; len(nodes) > 1; nodes = nodes[:len(nodes)-1] {
		switch outer := nodes[len(nodes)-2].(type) {
		case *ast.ParenExpr:
		case *ast.BinaryExpr:
			if outer.Op != token.ADD {
				return Completion{}
			}
		case *ast.CallExpr:
			_, name, operands := r.callee(outer)
			i := slices.Index(operands, nodes[len(nodes)-1].(ast.Expr))
			if name != "fmt.Sprintf" || i != 0 {
				return r.completeOperand(t, name, operands, i, outer)
			}
		default:
			return Completion{}
		}
	}
	return Completion{}
}

func (r *request) completeOperand(t text, name string, operands []ast.Expr, i int, call *ast.CallExpr) Completion {
	switch {
	case name == "Session.Read" && i == 1, name == "Frame.Write" && i == 2, name == "Session.Attach" && i == 3:
		return t.offer(completeFile(t.before()))
	case name == "dbt.Load" && i == 2:
		return t.offer(completeFile(t.before()))
	case (name == "Project.Model" || name == "Project.With") && i == 1, name == "Project.Test" && i == 2:
		project := evaluate[*dbt.Project](r, operands[0])
		names := project.Models()
		if name == "Project.Test" {
			names = project.Tests()
		}
		return t.offer(0, starting(t.before(), lists.Map(names, func(name string) Match { return Match{Text: name, Kind: "instance"} })))
	case name == "Session.Table" && i == 1:
		p := pathAtEnd(t.before())
		return t.offer(p.last, r.attachedTables(evaluate[*engine.Session](r, operands[0]), p))
	case name == "Session.SQL" && i == 1 && len(operands) > 2:
		return r.completeSQL(t, evaluate[engine.Tables](r, operands[2]))
	case name == "Session.SQL" && i == 1:
		return r.completeSQL(t, r.frames())
	case name == "whynot.Pattern" && i == 0:
		return t.offer(completePattern(t.before(), plan.Visible(r.columns(r.asked(call)...))))
	case name == "whynot.Alternatives":
		return t.offer(completeColumn(t.before(), r.inputColumns(r.asked(call)), attribute))
	case name == "why.Diff" && i > 2:
		return t.offer(completeColumn(t.before(), r.sharedColumns(operands[1], operands[2]), fieldPath))
	case roles[name] == nil || i < 1:
		return Completion{}
	}
	role := roles[name][min(i, len(roles[name]))-1]
	if role == plain {
		return Completion{}
	}
	frames := []*engine.Frame{evaluate[*engine.Frame](r, operands[0])}
	if grouped := evaluate[*engine.Grouped](r, operands[0]); grouped != nil {
		keys := (*lazy.Frame)(grouped.Agg()).Call().Inputs[0]
		frames[0] = (*engine.Frame)(keys.Call().Inputs[0])
	}
	if role == condition {
		frames = append(frames, evaluate[*engine.Frame](r, operands[1]))
	}
	return t.offer(completeColumn(t.before(), r.columns(frames...), role))
}

// asked returns the query that the cell uses a pattern or an option on. Where the cell does not say, it could be any
// frame in scope.
func (r *request) asked(made *ast.CallExpr) []*engine.Frame {
	isMade := func(e ast.Expr) bool {
		name, _ := e.(*ast.Ident)
		for left, right := range r.assignments {
			if name != nil && right == ast.Expr(made) && r.draft.Info.ObjectOf(left) == r.draft.Info.ObjectOf(name) {
				return true
			}
		}
		return e == ast.Expr(made)
	}
	for _, root := range r.draft.Roots {
		for n := range ast.Preorder(root) {
			call, ok := n.(*ast.CallExpr)
			if !ok {
				continue
			}
			_, name, operands := r.callee(call)
			query, asks := map[string]int{"whynot.Explain": 1, "whynot.Matches": 0, "why.Trace": 1, "why.Unwanted": 1, "why.Differs": 1}[name]
			if asks && query < len(operands) && slices.ContainsFunc(operands, isMade) {
				return []*engine.Frame{evaluate[*engine.Frame](r, operands[query])}
			}
		}
	}
	all := r.frames()
	for left, right := range r.assignments {
		if t := r.draft.Info.TypeOf(right); t != nil && r.typeText(t) == "*engine.Frame" {
			all[left.Name] = evaluate[*engine.Frame](r, right)
		}
	}
	var frames []*engine.Frame
	for _, name := range slices.Sorted(maps.Keys(all)) {
		frames = append(frames, all[name])
	}
	return frames
}

// sharedColumns returns the columns of one frame whose names another has too. A frame that is not known rules none out.
func (r *request) sharedColumns(a, b ast.Expr) []plan.Column {
	first, second := plan.Visible(r.columns(evaluate[*engine.Frame](r, a))), plan.Visible(r.columns(evaluate[*engine.Frame](r, b)))
	if len(first) == 0 || len(second) == 0 {
		return slices.Concat(first, second)
	}
	return slices.DeleteFunc(slices.Clone(first), func(c plan.Column) bool {
		return !slices.ContainsFunc(second, func(other plan.Column) bool { return strings.EqualFold(c.Name, other.Name) })
	})
}

// inputColumns returns the columns of the tables that some queries read.
func (r *request) inputColumns(frames []*engine.Frame) (columns []plan.Column) {
	for _, f := range frames {
		root, err := r.plan(f)
		if err != nil {
			continue
		}
		for _, scan := range plan.Scans(root) {
			columns = append(columns, scan.Columns()...)
		}
	}
	return columns
}
