package plan

// This file has the calls that the catalogue does not cover. DuckDB's binder types them, and analyses assume nothing of them.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// The Name of a built-in call is DuckDB's for the function, or the catalogue's for a form such as CASE.
const (
	OpBuiltin          Op = "builtin"
	OpBuiltinAggregate Op = "builtin aggregate"
	OpRandom           Op = "builtin random" // it gives another value for each row and on each run
	OpNamed            Op = "named"          // an argument of a built-in call, under the parameter's Name

	OpNow Op = "now" // its one argument is the moment of the action, which nobody wrote
)

// Collate is the Name of x COLLATE y. The second argument is the collation, as text.
const Collate = "collate"

// IsCollate reports whether the expression itself gives a text a collation.
func IsCollate(e *Expr) bool { return IsBuiltin(e) && e.Name == Collate }

// Binder makes the built-in call of a name. Package builtin has the only one.
type Binder interface {
	Call(name string, args ...*Expr) (*Expr, error)
}

// Builtin returns a call to which a binder has given a type. The binder is asked again if the arguments change.
func Builtin(by Binder, op Op, name string, args []*Expr, t *types.Type) *Expr {
	return &Expr{Op: op, Name: name, Args: args, Type: t, binder: by}
}

// IsBuiltin reports whether the expression itself is a call that the catalogue does not cover.
func IsBuiltin(e *Expr) bool { return e.binder != nil }

func (e *Expr) rebind(args []*Expr) (*Expr, error) { return CallBy(e.binder, e.Name, args...) }

// CallBy is Call for a built-in function, whose arguments may end with an aggregate's clauses.
func CallBy(binder Binder, name string, args ...*Expr) (*Expr, error) {
	args, clauses := splitClauses(args)
	call, err := binder.Call(name, args...)
	if err == nil {
		call.Args = append(call.Args, clauses...)
	}
	return call, err
}

// DescribeBuiltin names a built-in call in a message, with the types of its arguments if the catalogue takes others.
func DescribeBuiltin(e *Expr) string {
	if byName[Op(e.Name)] == nil {
		return "the function " + e.Name
	}
	return "the function " + e.Name + " of " + strings.Join(lists.Map(e.Operands(), func(arg *Expr) string { return arg.Type.Brief() }), ", ")
}

// Named returns the argument name := value.
func Named(name string, value *Expr) *Expr {
	return &Expr{Op: OpNamed, Name: name, Args: []*Expr{value}, Type: value.Type}
}

// Now returns what now() stands for in an action that starts at a moment.
func Now(moment time.Time) *Expr {
	return Must(OpNow, Literal(moment.UTC().Truncate(time.Microsecond), types.Instant))
}

// ReadsClock reports whether any part of an expression is now() or one of its kin.
func ReadsClock(e *Expr) bool { return e.Has(func(part *Expr) bool { return part.Op == OpNow }) }

// FindExpr returns the first part of a plan's expressions that passes a test, with its node, or nil.
func FindExpr(root Node, test func(*Expr) bool) (Node, *Expr) {
	for node := range Throughout(root) {
		for _, e := range node.Exprs() {
			for part := range e.All() {
				if test(part) {
					return node, part
				}
			}
		}
	}
	return nil, nil
}

// IsError reports whether the expression itself is a call of error. That gives no value, so it fits beside values of any type.
func IsError(e *Expr) bool { return e.Op == OpBuiltin && e.Name == "error" }

// IsRandom reports whether the expression itself gives another value on each run.
func IsRandom(e *Expr) bool { return e.Op == OpRandom }

// Draw stands for one random call that the user wrote. The nodes of each use of a CTE or a frame have the same ones.
type Draw struct {
	call any
	span Span
}

// Draws lists the random calls of a node, each once. A call without a place is known by that of its node, if that has one.
func Draws(node Node) (draws []Draw) {
	for _, e := range node.Exprs() {
		for part := range e.All() {
			if !IsRandom(part) {
				continue
			}
			origin := node.Origin()
			draw := Draw{origin.Call, cmp.Or(part.Span, origin.Span)}
			if !origin.Known() && !part.Span.Known() {
				draw.call = node
			}
			if !slices.Contains(draws, draw) {
				draws = append(draws, draw)
			}
		}
	}
	return draws
}

// Varies reports whether an expression can differ from row to row.
func Varies(e *Expr) bool { return len(e.Reads()) > 0 || e.Has(IsRandom) }
