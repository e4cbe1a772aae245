package plan

// This file has the operators of a recursive query.

import (
	"errors"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Recursion gives its rows in rounds. Those of the first are its first input's. Those of each later round are its second input's,
// in which LastRound stands for the round before. It ends with a round that has no rows.
type Recursion struct {
	node
	Rounds Rounds
	All    bool // if not set, a round leaves out the rows that have come already
}

// Rounds ties a Recursion to the operators that read its last round.
type Rounds struct {
	ID      ID
	Columns []Column
}

// NewRounds returns rounds whose columns have the names and the types of some others.
func NewRounds(model []Column) Rounds {
	return Rounds{ID: NewColumn("", types.Null).ID, Columns: renewed(model)}
}

func renewed(columns []Column) []Column {
	return lists.Map(columns, func(c Column) Column { return NewColumn(c.Name, c.Type) })
}

// NewRecursion returns a recursion, both of whose inputs must have the types of the rounds.
func NewRecursion(origin Origin, rounds Rounds, first, next Node, all bool) (*Recursion, error) {
	for _, input := range []Node{first, next} {
		if !slices.EqualFunc(input.Columns(), rounds.Columns, func(a, b Column) bool { return a.Type.Equal(b.Type) }) {
			return nil, errors.New("each round of a recursion must have the same types")
		}
	}
	return &Recursion{node: node{origin: origin, inputs: []Node{first, next}, columns: rounds.Columns}, Rounds: rounds, All: all}, nil
}

// LastRound reads the rows that a Recursion above it gave last. It means nothing apart from that.
type LastRound struct {
	node
	Rounds Rounds
}

// NewLastRound returns a reader with columns of its own.
func NewLastRound(rounds Rounds) *LastRound {
	return &LastRound{node: node{columns: renewed(rounds.Columns)}, Rounds: rounds}
}

func (*Recursion) Properties() Properties { return Properties{} }
func (*LastRound) Properties() Properties { return Properties{} }

func (n *Recursion) Over(in []Node) Node { return changed(n, func(c *Recursion) { c.inputs = in }) }
func (n *LastRound) Over([]Node) Node    { return n }

// Reads reports whether a plan reads the last of the rounds.
func (r Rounds) Reads(root Node) bool {
	return slices.ContainsFunc(Find[*LastRound](root), func(n *LastRound) bool { return n.Rounds.ID == r.ID })
}

// InRounds reports whether a plan's rows come as a recursion gives them. A limit must then cut in that order, since the recursion
// may have no end.
func InRounds(root Node) bool {
	if Is[*Recursion](root) {
		return true
	}
	return root.Properties().KeepsOrder && slices.ContainsFunc(root.Inputs(), InRounds) &&
		!slices.ContainsFunc(root.Inputs(), func(input Node) bool { return !InSourceOrder(input) && !InRounds(input) })
}
