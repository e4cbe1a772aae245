package assist

// This file describes what is at the cursor.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	data "github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/kernel/internal/command"
	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

const (
	maxSchemaLines = 500
	maxValueText   = 80
)

// Inspect describes the name at a byte offset of a cell, or else the call around it. It returns nothing if it knows
// nothing. With detailed it adds the source of what a cell has declared.
func (a *Assistant) Inspect(code string, cursor int, detailed bool) string {
	if tooLarge(code, cursor) {
		return ""
	}
	r, parts := a.begin(), a.split(code)
	for _, c := range parts.Commands {
		i := slices.IndexFunc(command.Manuals, func(m command.Manual) bool { return m.Name == c.Name })
		if i >= 0 && c.Start <= cursor && cursor <= c.End && (c.Tables() == 0 || cursor <= c.Body.At) {
			return command.Manuals[i].Usage + "\n\nIt " + command.Manuals[i].Effect + "."
		}
	}
	start, end := wordAt(code, cursor)
	if parts.Last().HasBody() {
		if column := r.inspectColumn(code, start, end); column != "" || r.frames()[code[start:end]] == nil {
			return column
		}
		return r.schema(r.frames()[code[start:end]])
	}

	code = parts.Go
	var nodes []ast.Node
	switch l := literalAt(code, cursor); l.kind {
	case token.COMMENT:
		return ""
	case token.STRING:
		if column := r.inspectColumn(code, start, end); column != "" {
			return column
		}
		_, nodes = r.draftString(code, l, cursor)
	default:
		head := code[:end]
		if trimmed := strings.TrimSpace(head); trimmed != strings.TrimRight(trimmed, "+-*/%&|^<>=!.") {
			head += placeholder // an operator needs an operand
		}
		r.draft = a.session.Scope().Draft(repair(head, code[end:]))
		nodes = r.draft.Path(min(cursor, start+1))
	}
	defer r.draft.Discard()
	return r.inspectPath(nodes, cursor, detailed)
}

// inspectColumn gives the type of the column or field that a word of SQL or of a pattern names.
func (r *request) inspectColumn(code string, start, end int) string {
	for _, m := range r.complete(code, end).Matches {
		if m.Kind == "property" && start < end && strings.EqualFold(strings.Trim(m.Text, `\"`), code[start:end]) {
			return m.Text + ": " + m.Signature
		}
	}
	return ""
}

func (r *request) inspectPath(nodes []ast.Node, cursor int, detailed bool) string {
	for i, n := range slices.Backward(nodes) {
		switch n := n.(type) {
		case *ast.Ident:
			var e ast.Expr = n
			if selector, ok := nodes[max(i-1, 0)].(*ast.SelectorExpr); ok && selector.Sel == n {
				e = selector
			}
			if text := r.describe(e, detailed); text != "" {
				return text
			}
		case *ast.CallExpr:
			if cursor > r.draft.Offset(n.Rparen) && r.isFrame(n) {
				return r.schema(evaluate[*engine.Frame](r, n))
			}
			if cursor > r.draft.Offset(n.Lparen) {
				return r.describe(ast.Unparen(n.Fun), detailed)
			}
		case *ast.ImportSpec:
			doc := library.Docs(strings.Trim(n.Path.Value, "\"`"))[""]
			return paragraphs(doc.Decl, doc.Text)
		case *ast.BlockStmt:
			return ""
		}
	}
	return ""
}

func (r *request) isFrame(e ast.Expr) bool {
	t := r.draft.Info.TypeOf(e)
	return t != nil && !r.draft.Info.Types[e].IsType() && r.typeText(t) == "*engine.Frame"
}

// describe describes a name or a selector.
func (r *request) describe(e ast.Expr, detailed bool) string {
	var obj types.Object
	var key string // in the documentation of its package
	switch e := e.(type) {
	case *ast.IndexExpr:
		return r.describe(e.X, detailed)
	case *ast.Ident:
		if pkg := r.packageOf(e); pkg != nil {
			doc := library.Docs(pkg.Path())[""]
			return paragraphs(doc.Decl, doc.Text)
		}
		obj, key = r.draft.Info.ObjectOf(e), e.Name
	case *ast.SelectorExpr:
		if pkg := r.packageOf(e.X); pkg != nil && e.Sel.IsExported() {
			obj, key = pkg.Scope().Lookup(e.Sel.Name), e.Sel.Name
		} else if s := r.draft.Info.Selections[e]; s != nil {
			obj, key = s.Obj(), memberName(s)
			if named := owner(s); named != nil && obj.Pkg() == nil && named.Obj().Pkg() != nil {
				obj = withPackage(obj, named.Obj().Pkg())
			}
		}
	}
	if obj == nil || obj.Type() == types.Typ[types.Invalid] && obj.Pkg() != nil {
		return ""
	}

	scope, doc, source := r.session.Scope(), library.Doc{}, ""
	switch obj.Pkg() {
	case nil:
		doc = library.Docs("builtin")[key]
	case scope.Package():
		if f, ok := obj.(*types.Func); ok {
			obj = f.Origin()
		}
		if doc.Text = scope.Comment(obj); detailed {
			source = scope.Text(obj)
		}
	default:
		doc = library.Docs(obj.Pkg().Path())[key]
	}
	if doc.Decl == "" {
		doc.Decl = r.declaration(obj)
	}
	var contents string
	if _, isVar := obj.(*types.Var); isVar && r.isFrame(e) {
		contents = r.schema(evaluate[*engine.Frame](r, e))
	} else if v, ok := r.session.Value(obj); ok && isVar {
		doc.Decl += glance(v)
	}
	return paragraphs(doc.Decl, doc.Text, contents, source)
}

// withPackage returns a compiled field or interface method with its package, which reflection does not give.
func withPackage(obj types.Object, pkg *types.Package) types.Object {
	if f, ok := obj.(*types.Func); ok {
		return types.NewFunc(token.NoPos, pkg, f.Name(), f.Signature())
	}
	return types.NewField(token.NoPos, pkg, obj.Name(), obj.Type(), false)
}

// owner returns the named type that declares a selected field or method, or nil.
func owner(s *types.Selection) *types.Named {
	t := s.Recv()
	for _, i := range s.Index()[:len(s.Index())-1] {
		t = structOf(t).Field(i).Type()
	}
	if _, ok := types.Unalias(t).(*types.Pointer); ok {
		t = machine.Parts(t)[0]
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

// memberName returns "Type.Member".
func memberName(s *types.Selection) string {
	if named := owner(s); named != nil {
		return named.Obj().Name() + "." + s.Obj().Name()
	}
	return s.Obj().Name()
}

func (a *Assistant) declaration(obj types.Object) string {
	text := spelling.Replace(types.ObjectString(obj, a.qualifier))
	if c, ok := obj.(*types.Const); ok {
		return text + " = " + c.Val().String()
	}
	if named, ok := obj.Type().(*types.Named); ok && named.Obj() == obj {
		for method := range named.Methods() {
			if method.Name() != "_" {
				text += "\n" + a.declaration(method)
			}
		}
	}
	return text
}

// Summary describes a global in one line.
func (a *Assistant) Summary(obj types.Object) string {
	text := a.typeText(obj.Type())
	switch obj := obj.(type) {
	case *types.TypeName:
		return "type " + a.typeText(obj.Type().Underlying())
	case *types.Const:
		return "const " + strings.TrimPrefix(text, "untyped ") + " = " + obj.Val().String()
	case *types.Var:
		if v, ok := a.session.Value(obj); ok {
			return text + glance(v)
		}
	}
	return text
}

// glance says what can be said of a value at once, and without calling the methods of a cell's type.
func glance(v reflect.Value) string {
	switch kind := v.Kind(); {
	case kind == reflect.String && len([]rune(v.String()[:min(v.Len(), 4*maxValueText+1)])) > maxValueText:
		return fmt.Sprintf(" = %.*q…", maxValueText, v.String())
	case kind == reflect.String:
		return fmt.Sprintf(" = %q", v.String())
	case isPlain(v):
		return fmt.Sprintf(" = %v", v.Interface())
	case kind == reflect.Slice || kind == reflect.Map:
		return fmt.Sprintf(" (length %d)", v.Len())
	}
	return ""
}

// schema lists a frame's columns as a tree, or says why it cannot.
func (r *request) schema(f *engine.Frame) string {
	root, err := r.plan(f)
	if err != nil {
		return "No schema: " + err.Error()
	}
	var lines []string
	var list func(indent string, fields []data.Field)
	list = func(indent string, fields []data.Field) {
		for _, field := range fields {
			lines = append(lines, indent+field.Name+": "+field.Type.Brief())
			list(indent+"  ", field.Type.Innermost().Fields)
		}
	}
	for _, c := range plan.Visible(root.Columns()) {
		list("", []data.Field{{Name: c.Name, Type: c.Type}})
	}
	if more := len(lines) - maxSchemaLines; more > 0 {
		lines = append(lines[:maxSchemaLines], fmt.Sprintf("… and %d more", more))
	}
	return strings.Join(lines, "\n")
}

func paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n\n")
}
