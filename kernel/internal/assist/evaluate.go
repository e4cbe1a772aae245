package assist

// This file finds the values that lead to a frame, without running the cell. It follows the cell's own assignments,
// reads the variables of earlier cells, and makes only those compiled calls that are known to do nothing.

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/kernel/internal/cell"
)

// sampleRows is how many rows of a slice decide the columns of From.
const sampleRows = 1000

// harmless lists the calls that only return a value, apart from the builders of a frame.
var harmless = []string{
	"Session.Read", "Session.From", "Session.SQL", "Session.Table", "Project.Model", "Grouped.Agg", "engine.Lit", "engine.Name",
	"whatif.Parameterize", "whatif.Choice", "whatif.Optional", "whynot.Matches", "whynot.Pattern",
	"fmt.Sprintf", "filepath.Join", "path.Join", "strings.Join", "strconv.Itoa", "os.Getenv",
}

// sameColumns lists the calls that have the columns of their first operand, whatever the others are.
var sameColumns = []string{"Frame.Where", "Frame.OrderBy", "Frame.Limit", "Frame.Distinct", "Frame.DistinctOn", "whynot.Matches", "whatif.Optional"}

// frames returns the frames that earlier cells have left in variables.
func (r *request) frames() engine.Tables { return cell.All[*engine.Frame](r.session) }

// evaluate returns the value of an expression, if it can be known and is a T.
func evaluate[T any](r *request, e ast.Expr) (value T) {
	if v := r.value(e); v.IsValid() {
		value, _ = v.Interface().(T)
	}
	return value
}

// value returns the value of an expression, or the zero Value.
func (r *request) value(e ast.Expr) (v reflect.Value) {
	if v, ok := r.known[e]; ok {
		return v
	}
	defer func() {
		if recover() != nil { // reflection met an unknown or nil operand, or a mistake in the cell
			v = reflect.Value{}
		}
		r.known[e] = v
	}()
	info := r.draft.Info
	if c := info.Types[e].Value; c != nil {
		return constantValue(c).Convert(r.typeOf(e))
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.value(e.X)
	case *ast.Ident:
		return r.variable(e)
	case *ast.SelectorExpr:
		if s := info.Selections[e]; s.Kind() == types.FieldVal {
			return readable(reflect.Indirect(r.value(e.X)).FieldByIndex(s.Index()))
		}
	case *ast.IndexExpr:
		if x := r.value(e.X); x.Kind() != reflect.Map {
			return x.Index(int(r.value(e.Index).Int()))
		} else if r.session.Machine().Idle() { // or a goroutine could be writing to it
			return x.MapIndex(r.value(e.Index))
		}
	case *ast.BinaryExpr:
		if x, y := r.value(e.X), r.value(e.Y); e.Op == token.ADD && x.Kind() == reflect.String && y.Kind() == reflect.String {
			return reflect.ValueOf(x.String() + y.String())
		}
	case *ast.CompositeLit:
		return r.literal(e)
	case *ast.CallExpr:
		return r.call(e)
	}
	return reflect.Value{}
}

func constantValue(c constant.Value) reflect.Value {
	if c.Kind() == constant.Float {
		x, _ := constant.Float64Val(c)
		return reflect.ValueOf(x)
	}
	return reflect.ValueOf(constant.Val(c))
}

func (r *request) typeOf(e ast.Expr) reflect.Type {
	return r.session.Machine().View(types.Default(r.draft.Info.TypeOf(e)))
}

// readable returns a field of a cell's struct as the cell sees it, even if its name is in lower case.
func readable(field reflect.Value) reflect.Value {
	if field.CanAddr() {
		return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	}
	return reflect.ValueOf(field.Interface())
}

// variable prefers the last assignment above a name, since the cell would make it before the name is read.
func (r *request) variable(name *ast.Ident) reflect.Value {
	obj, ok := r.draft.Info.ObjectOf(name).(*types.Var)
	if !ok {
		return reflect.Value{}
	}
	var last ast.Expr
	before := r.draft.Offset(name.Pos())
	for left, right := range r.assignments {
		if r.draft.Info.ObjectOf(left) == obj && (left == name || r.draft.Offset(right.End()) <= before) {
			last = right
		}
	}
	if v := r.value(last); v.IsValid() {
		return v
	}
	v, _ := r.session.Value(obj)
	return v
}

// assignments yields each name that the cell gives the value of one expression.
func (r *request) assignments(yield func(*ast.Ident, ast.Expr) bool) {
	for _, root := range r.draft.Roots {
		for n := range ast.Preorder(root) {
			var left, right []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				if n.Tok == token.ASSIGN || n.Tok == token.DEFINE {
					left, right = n.Lhs, n.Rhs
				}
			case *ast.ValueSpec:
				for _, name := range n.Names {
					left = append(left, name)
				}
				right = n.Values
			}
			for i, e := range left {
				if name, ok := e.(*ast.Ident); ok && len(left) == len(right) && !yield(name, right[i]) {
					return
				}
			}
		}
	}
}

// sample returns the value of an expression or else the zero of its type, which still gives a column its type.
func (r *request) sample(e ast.Expr, otherwise reflect.Type) reflect.Value {
	if v := r.value(e); v.IsValid() {
		return v
	}
	if t := r.draft.Info.Types[e]; t.IsValue() && !t.IsNil() && otherwise.Kind() == reflect.Interface {
		otherwise = r.typeOf(e)
	}
	return reflect.Zero(otherwise)
}

func (r *request) literal(e *ast.CompositeLit) reflect.Value {
	t := r.typeOf(e)
	v := reflect.New(t).Elem()
	if t.Kind() == reflect.Map {
		v.Set(reflect.MakeMap(t))
	}
	for i, element := range e.Elts {
		var key ast.Expr
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			key, element = pair.Key, pair.Value
		}
		switch t.Kind() {
		case reflect.Map:
			v.SetMapIndex(r.value(key), r.sample(element, t.Elem()))
		case reflect.Slice:
			v.Set(reflect.Append(v, r.sample(element, t.Elem())))
		case reflect.Struct:
			field := v.Field(i)
			if key != nil {
				field = v.FieldByName(types.ExprString(key))
			}
			readable(field).Set(r.sample(element, field.Type()))
		}
	}
	return v
}

// callee names the compiled function of a call, as "Frame.Where" or "whynot.Pattern", and lists its operands with any
// receiver first. The name is empty for a method of a type that is neither the engine's nor dbt's.
func (r *request) callee(e *ast.CallExpr) (f *types.Func, name string, operands []ast.Expr) {
	f, _ = typeutil.Callee(r.draft.Info, e).(*types.Func)
	selector, ok := ast.Unparen(e.Fun).(*ast.SelectorExpr)
	if f == nil || !ok || f.Pkg() == nil || f.Pkg() == r.session.Scope().Package() {
		return nil, "", nil
	}
	s := r.draft.Info.Selections[selector]
	switch {
	case s == nil:
		return f, f.Pkg().Name() + "." + f.Name(), e.Args
	case s.Kind() == types.MethodVal && (f.Pkg().Path() == reflect.TypeFor[engine.Frame]().PkgPath() || f.Pkg().Name() == "dbt"):
		return f, memberName(s), append([]ast.Expr{selector.X}, e.Args...)
	}
	return nil, "", nil
}

func (r *request) call(e *ast.CallExpr) reflect.Value {
	f, name, operands := r.callee(e)
	if f == nil || f.Signature().Results().Len() != 1 {
		return reflect.Value{}
	}
	result := r.typeText(f.Signature().Results().At(0).Type())
	builds := strings.HasPrefix(name, "Frame.") && (result == "*engine.Frame" || result == "*engine.Grouped")
	switch {
	case slices.Contains(sameColumns, name):
		return r.value(operands[0])
	case !builds && result != "engine.ReadOption" && !slices.Contains(harmless, name):
		return reflect.Value{}
	}
	compiled, isFunction := r.session.Library().Value(f)
	if !isFunction {
		compiled = r.session.Machine().CompiledMethod(r.typeOf(operands[0]), f.Name())
	}
	t := compiled.Type()
	var args []reflect.Value
	for i, operand := range operands {
		param, arg := t.In(min(i, t.NumIn()-1)), r.value(operand)
		if t.IsVariadic() && i >= t.NumIn()-1 && !e.Ellipsis.IsValid() {
			param = param.Elem()
		}
		switch {
		case name == "Session.From" && i == 1:
			arg = r.rows(operand, param)
		case name == "fmt.Sprintf" && !isPlain(arg): // it could have a String method
			return reflect.Value{}
		case param.Kind() == reflect.Interface && param.NumMethod() == 0 && !isPlain(arg):
			arg = reflect.Zero(r.sample(operand, param).Type())
		case r.draft.Info.Types[operand].IsNil():
			arg = reflect.Zero(param)
		}
		args = append(args, arg)
	}
	if e.Ellipsis.IsValid() {
		if name == "fmt.Sprintf" {
			return reflect.Value{}
		}
		return compiled.CallSlice(args)[0]
	}
	return compiled.Call(args)[0]
}

// isPlain reports whether a value is a boolean, a number or a string.
func isPlain(v reflect.Value) bool {
	return v.Kind() == reflect.String || v.Kind() >= reflect.Bool && v.Kind() <= reflect.Complex128
}

// rows returns enough of the argument of From to tell its columns.
func (r *request) rows(e ast.Expr, param reflect.Type) reflect.Value {
	rows := r.sample(e, param)
	_, isLiteral := e.(*ast.CompositeLit)
	if !isLiteral && !r.session.Machine().Idle() {
		return reflect.Zero(rows.Type())
	}
	return rows.Slice(0, min(rows.Len(), sampleRows))
}
