package assist

// This file finds what kind of code the cursor is in, and completes Go names.

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

const (
	maxMatches = 1000
	// placeholder stands for the word that is being typed, which may be empty or a keyword so far.
	placeholder = "ǂ"
)

// Completion is the candidates for the code from Start to the cursor.
type Completion struct {
	Start   int
	Matches []Match
}

// Match is one candidate.
type Match struct {
	Text      string
	Kind      string // function, instance, class, module, keyword, property, path or magic, as Jupyter has them
	Signature string
}

// Complete returns what could be written at a byte offset of a cell.
func (a *Assistant) Complete(code string, cursor int) Completion {
	var c Completion
	if !tooLarge(code, cursor) {
		c = a.begin().complete(code, cursor)
	}
	if len(c.Matches) == 0 {
		return Completion{Start: cursor}
	}
	c.Matches = c.Matches[:min(len(c.Matches), maxMatches)]
	return c
}

func (r *request) complete(code string, cursor int) Completion {
	parts := r.split(code)
	for _, c := range parts.Commands {
		switch inBody := c.HasBody() && c.Body.At <= cursor && cursor <= c.Body.End(); {
		case inBody && c.Name == command.SQL && cursor > c.End:
			return r.completeSQL(decode(code, c.Body.At, c.Body.End(), cursor, 0), r.frames())
		case inBody && c.Name != command.SQL && cursor > c.Body.At:
			return r.completeQuestion(c, code, cursor)
		case c.Start < cursor && cursor <= c.End:
			return completeCommand(c, code[:cursor])
		}
	}
	if parts.Last().HasBody() {
		return Completion{}
	}
	code = parts.Go
	switch l := literalAt(code, cursor); l.kind {
	case token.STRING:
		t, path := r.draftString(code, l, cursor)
		defer r.draft.Discard()
		if c, ok := r.completeWhatIf(t, path); ok {
			return c
		}
		return r.completeString(t, path)
	case token.ILLEGAL:
		start, end := wordAt(code, cursor)
		r.draft = r.session.Scope().Draft(repair(code[:start]+placeholder, code[end:]))
		defer r.draft.Discard()
		return Completion{start, starting(code[start:cursor], r.names(r.draft.Path(start+1), start < cursor))}
	}
	return Completion{}
}

// starting returns the matches that start with a prefix or, if there are none, those that do in another letter case.
func starting(prefix string, all []Match) []Match {
	exact := slices.DeleteFunc(slices.Clone(all), func(m Match) bool { return !strings.HasPrefix(m.Text, prefix) })
	if len(exact) > 0 {
		return exact
	}
	return slices.DeleteFunc(all, func(m Match) bool { return !hasPrefixFold(m.Text, prefix) })
}

func hasPrefixFold(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(text), strings.ToLower(prefix))
}

// names returns what can stand for the placeholder at the end of a path. Until a letter has been typed, it leaves out
// what every cell has.
func (r *request) names(nodes []ast.Node, begun bool) (matches []Match) {
	if n := len(nodes); n >= 2 {
		if selector, ok := nodes[n-2].(*ast.SelectorExpr); ok && selector.Sel == nodes[n-1] {
			return r.matches(r.members(selector.X))
		}
		if literal, ok := nodes[n-2].(*ast.CompositeLit); ok && literal.Type != nodes[n-1] {
			matches = r.matches(r.unsetFields(literal))
		}
	}
	visible := r.draft.Visible(nodes)
	maps.DeleteFunc(visible, func(name string, obj types.Object) bool {
		return name == placeholder || name == "_" || !begun && obj.Pkg() == nil
	})
	matches = append(matches, r.matches(slices.Collect(maps.Values(visible)))...)
	if !begun {
		return matches
	}
	paths := library.ByName()
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		if visible[name] == nil {
			matches = append(matches, Match{name, "module", `import "` + paths[name] + `"`})
		}
	}
	for tok := token.BREAK; tok <= token.VAR; tok++ {
		matches = append(matches, Match{Text: tok.String(), Kind: "keyword"})
	}
	return matches
}

func (r *request) matches(objects []types.Object) (matches []Match) {
	for _, obj := range objects {
		m := Match{Text: obj.Name(), Kind: "instance"}
		if obj.Type() != nil && obj.Type() != types.Typ[types.Invalid] {
			m.Signature = r.typeText(obj.Type())
		}
		switch obj := obj.(type) {
		case *types.Func, *types.Builtin:
			m.Kind = "function"
		case *types.TypeName:
			m.Kind, m.Signature = "class", ""
		case *types.PkgName:
			m.Kind = "module"
		case *types.Var:
			if obj.IsField() {
				m.Kind = "property"
			}
		}
		matches = append(matches, m)
	}
	slices.SortFunc(matches, func(a, b Match) int { return strings.Compare(a.Text, b.Text) })
	return slices.CompactFunc(matches, func(a, b Match) bool { return a.Text == b.Text })
}

// packageOf returns the package that an expression names, even if no cell has imported it yet, or nil.
func (r *request) packageOf(e ast.Expr) *types.Package {
	name, ok := e.(*ast.Ident)
	if !ok {
		return nil
	}
	obj := r.draft.Info.Uses[name]
	if imported, ok := obj.(*types.PkgName); ok {
		return imported.Imported()
	}
	if obj != nil || library.ByName()[name.Name] == "" {
		return nil
	}
	pkg, _ := r.session.Library().Import(library.ByName()[name.Name]) // it is on the library's own list
	return pkg
}

// members returns what can follow an expression and a dot.
func (r *request) members(x ast.Expr) (found []types.Object) {
	if pkg := r.packageOf(x); pkg != nil {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				found = append(found, pkg.Scope().Lookup(name))
			}
		}
		return found
	}
	operand := r.draft.Info.Types[x]
	if operand.Type == nil {
		return nil
	}
	names := map[string]bool{}
	for _, method := range typeutil.IntuitiveMethodSet(operand.Type, nil) {
		names[method.Obj().Name()] = true
	}
	addFieldNames(operand.Type, names)
	for name := range names { // the checker knows which are hidden, ambiguous or out of reach
		obj, _, _ := types.LookupFieldOrMethod(operand.Type, operand.Addressable(), r.session.Scope().Package(), name)
		if _, isMethod := obj.(*types.Func); isMethod || obj != nil && !operand.IsType() {
			found = append(found, obj)
		}
	}
	return found
}

func structOf(t types.Type) *types.Struct {
	if t == nil {
		return nil
	}
	if _, ok := t.Underlying().(*types.Pointer); ok {
		t = machine.Parts(t)[0]
	}
	structure, _ := t.Underlying().(*types.Struct)
	return structure
}

func addFieldNames(t types.Type, names map[string]bool) {
	structure := structOf(t)
	if structure == nil {
		return
	}
	for field := range structure.Fields() {
		isNew := !names[field.Name()]
		if names[field.Name()] = true; isNew && field.Embedded() {
			addFieldNames(field.Type(), names)
		}
	}
}

// unsetFields returns the fields that a struct literal has no key for.
func (r *request) unsetFields(literal *ast.CompositeLit) (found []types.Object) {
	structure := structOf(r.draft.Info.TypeOf(literal))
	if structure == nil {
		return nil
	}
	for field := range structure.Fields() {
		set := slices.ContainsFunc(literal.Elts, func(e ast.Expr) bool {
			pair, ok := e.(*ast.KeyValueExpr)
			return ok && types.ExprString(pair.Key) == field.Name()
		})
		if !set && (field.Exported() || field.Pkg() == r.session.Scope().Package()) {
			found = append(found, field)
		}
	}
	return found
}
