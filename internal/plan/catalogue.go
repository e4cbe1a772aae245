package plan

// This file says what the catalogue holds for each function, and makes calls. The entries start in functions.go.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Function is the one entry of a function, an operator or an aggregate. Each means what it means in DuckDB. What an entry leaves
// out is taken the safe way: the function may fail on any value, may give anything for NULL, and is refused on Spark.
type Function struct {
	Name     Op     // which saved provenance holds, so it must last
	Synonyms string // with spaces between them
	Shown    string // how the manual writes it, if not by its name; forms have semicolons between them
	Topic    string // its row in the manual's table
	Is       Traits

	// Merge is the aggregate that makes one result of the results for parts of the rows. An aggregate that is instead the
	// quotient of two others names those in Ratio. One with neither is always computed from the rows.
	Merge Op
	Ratio [2]Op

	// The spellings are templates, in which @1 to @9 stand for the arguments. DuckDB's is by default a call by the function's
	// name. A dialect has its own rule for a function whose spelling depends on the types or constants that it is given.
	DuckDB, Spark string
	// SparkOrNull gives NULL where the function fails. If Spark is empty, the query then fails with the SQL text Fault.
	SparkOrNull, Fault string

	takes signature // nil for an expression that has a constructor of its own
}

// Traits are what analyses and dialects may assume of a function.
type Traits uint16

// The traits.
const (
	Safe          Traits = 1 << iota // it fails for no value
	Overflows                        // it fails only if a size or an exact result is out of range
	Strict                           // it gives NULL if any argument is NULL
	StrictInFirst                    // it gives NULL if its first argument is NULL
	Aggregates
	SkipsNull // an aggregate that passes over NULL
	AnyOrder  // an aggregate whose result does not depend on the order of its rows
	Counts    // an aggregate that gives 0 for no rows, where others give NULL
	Windowed  // it can be called only with OVER
	Frameless // a window function that no frame has a bearing on
	Infix     // DuckDB has its name between the arguments
	Recast    // DuckDB's result has another type than the plan's
	Internal  // users cannot call it by name

	plain = Safe | Strict
)

// Any reports whether there is any of the traits.
func (t Traits) Any(traits Traits) bool { return t&traits != 0 }

// signature checks a function's arguments, converts them, and gives the type of its result.
type signature func(args []*Expr) ([]*Expr, *types.Type, error)

var errArity = errors.New("wrong number of arguments")

var (
	catalogue []*Function
	byName    = map[Op]*Function{} // and by each synonym
)

// Some signatures make calls, so the catalogue cannot be a variable's initialiser.
func init() {
	for _, topic := range topics {
		for _, f := range topic.functions {
			f.Topic, catalogue = topic.name, append(catalogue, &f)
			for _, name := range append(strings.Fields(f.Synonyms), string(f.Name)) {
				byName[Op(name)] = &f
			}
		}
	}
}

// Functions lists the functions, operators and aggregates that users can write.
func Functions() []*Function {
	return slices.DeleteFunc(slices.Clone(catalogue), func(f *Function) bool { return f.Is.Any(Internal) })
}

// Lookup finds the function that a user means by a name or a synonym in lower case, or nil.
func Lookup(name string) *Function {
	if f := byName[Op(name)]; f != nil && !f.Is.Any(Internal) {
		return f
	}
	return nil
}

// Function returns the entry of the expression's own function.
func (e *Expr) Function() *Function { return byName[e.Op] }

// IsAggregate reports whether the expression itself is a call of an aggregate function.
func IsAggregate(e *Expr) bool { return e.Function().Is.Any(Aggregates) }

// Call applies a function, an operator or an aggregate, and converts the arguments as it needs.
func Call(op Op, args ...*Expr) (*Expr, error) {
	f := byName[op]
	if f == nil || f.takes == nil {
		return nil, fmt.Errorf("no function %q", op)
	}
	args, clauses := splitClauses(args)
	uncast := lists.Map(args, (*Expr).Uncast)
	converted, t, err := f.takes(uncast)
	if errors.Is(err, errArity) {
		return nil, fmt.Errorf("%s cannot take %d arguments", op, len(args))
	}
	if err != nil {
		return nil, fmt.Errorf("in %s: %w", strings.ToUpper(string(op)), err)
	}
	return &Expr{Op: f.Name, Args: append(slices.Clip(converted), clauses...), Type: withNative(f.Name, converted, t)}, nil
}

// Must is Call for a rewrite that knows its arguments to fit. It panics if they do not.
func Must(op Op, args ...*Expr) *Expr {
	e, err := Call(op, args...)
	if err != nil {
		panic("plan: " + err.Error())
	}
	return e
}

// Failure says for which values an expression can fail the query.
type Failure uint8

// The failures, the rarest first.
const (
	Never      Failure = iota
	OnOverflow         // a size or an exact result is out of range
	OnSome             // ordinary values fail it, as 0 does a logarithm
)

// Fails says for which values the expression itself fails, whatever its arguments do.
func (e *Expr) Fails() Failure {
	switch is := e.Function().Is; {
	case e.Op == OpCast:
		return castFails(e)
	case is.Any(Safe), is.Any(Overflows) && e.Type.Kind == types.KindFloat:
		return Never
	case (e.Op == OpLike || e.Op == OpILike) && len(e.Args) == 2: // only an escape character can be misused
		return Never
	case is.Any(Overflows):
		return OnOverflow
	default:
		return OnSome
	}
}
