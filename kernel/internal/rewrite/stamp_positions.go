package rewrite

// This file tells each frame, pattern and the like where it was built. A compiled program learns that from the call
// stack, which here shows only the interpreter.

import (
	"go/token"
	"reflect"

	"github.com/wherefore-kernel/wherefore/internal/site"
)

// stampPositions stamps those results of a call whose type carries a position.
func (g *function) stampPositions(results []value, pos token.Pos) {
	position := g.scope.Place(pos).Site()
	for _, result := range results {
		if position.Line == 0 || !g.erased(result.typ).Implements(reflect.TypeFor[site.Marked]()) {
			continue
		}
		g.emit("%s", g.call(func(x any) {
			if v := reflect.ValueOf(x); x != nil && (v.Kind() != reflect.Pointer || !v.IsNil()) {
				site.Stamp(x.(site.Marked), position)
			}
		}, result))
	}
}
