package rewrite

// This file leaves maps to the machine, which fails a cell where goroutines race on one. The interpreter's own access
// would end the process. It also keeps the old value on a miss, and deletes a key that is set to a nil pointer's pointee.

import "github.com/wherefore-kernel/wherefore/kernel/internal/machine"

func (g *function) keyOf(m, key value) string {
	return address(g.copy(g.convert(key, machine.Parts(m.typ)[0])))
}

// entry is `result, ok := m[key]`.
func (g *function) entry(m, key value) (result, ok value) {
	result = g.temp(machine.Parts(m.typ)[1])
	return result, g.compute(boolType, "%s", g.call(g.machine.Entry, address(result), m, g.keyOf(m, key)))
}

func (g *function) setEntry(m, key, v value) {
	g.emit("%s", g.call(g.machine.SetEntry, m, g.keyOf(m, key), address(g.copy(g.convert(v, machine.Parts(m.typ)[1])))))
}

func (g *function) deleteEntry(m, key value) {
	g.emit("%s", g.call(g.machine.Delete, m, g.keyOf(m, key)))
}
