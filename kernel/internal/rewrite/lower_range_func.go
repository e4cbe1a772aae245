package rewrite

// This file turns the body of a range over a function into the yield function. A jump out of the body records where
// it was going and returns false, and the jump is made once the iterator has returned.

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/wherefore-kernel/wherefore/kernel/internal/machine"
)

// escape is the ways out of a loop body.
type escape struct {
	taken  *variable // 0 between turns, inTurn during one, and afterwards a place in labels, from 1
	labels []*label
}

const inTurn = -1

func (g *function) rangeOverFunc(s *ast.RangeStmt, name types.Object, iterator value) {
	yield := machine.Parts(iterator.typ)[0]
	end := g.newLabel()
	out := &escape{taken: g.declare(intType), labels: []*label{end}}
	body := g.closure(yield, s.Pos(), func(inner *function) {
		inner.source, inner.topLevel, inner.targets, inner.escape = g.source, g.topLevel, slices.Clone(g.targets), out
		var values []value
		for param := range yield.Underlying().(*types.Signature).Params().Variables() {
			values = append(values, inner.use(inner.parameter(param.Type(), false)))
		}
		more := inner.use(inner.parameter(boolType, true))
		inner.when(inner.copy(inner.use(out.taken)).code+" != 0", func() { inner.emit("%s", g.call(machine.LateYield)) })
		inner.set(inner.use(out.taken), g.number(inTurn, intType))
		inner.assignRange(s, values)
		loop := target{name: name, end: end, next: inner.newLabel()}
		inner.within(loop, s.Body.List)
		inner.mark(loop.next)
		inner.emit("%s = 0", inner.use(out.taken))
		inner.emit("%s = true", more)
	})
	g.at(s.X.Pos())
	g.invoke(iterator, []value{body})
	g.when(g.copy(g.use(out.taken)).code+" < 0", func() { g.emit("%s", g.call(machine.SwallowedPanic)) })
	for i, l := range out.labels {
		g.jumpIf(fmt.Sprint(g.use(out.taken), " == ", i+1), l)
	}
	g.emit("%s = 1", g.use(out.taken))
	g.mark(end)
}

func (g *function) leaveLoopBody(to *label) {
	if !slices.Contains(g.escape.labels, to) {
		g.escape.labels = append(g.escape.labels, to)
	}
	g.emit("%s = %d", g.use(g.escape.taken), slices.Index(g.escape.labels, to)+1)
	g.jump(g.exit)
}
