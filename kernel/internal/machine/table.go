package machine

// This file makes identical types one *Type, without keeping alive the types that a notebook has replaced. A type holds
// its methods, and those hold their cell's interpreter and every variable that the cell uses.

import (
	"go/types"
	"reflect"
	"runtime"
	"slices"
	"weak"

	"golang.org/x/tools/go/types/typeutil"
)

// Type is a type with no type parameters. Identical types have the same *Type.
type Type struct {
	Go     types.Type
	Erased reflect.Type
	// Boxed says that Erased loses something of Go, so that a value needs a Box to be stored in an interface.
	Boxed bool

	machine *Machine
	slots   map[string]reflect.Value // for each declared method, a pointer to a function that takes the receiver first
	inside  []*Type                  // the named types that it is made of, whose methods a Box may need
}

// table finds types for as long as a Box, a cell's code or the table's own list holds them.
type table struct {
	byHash map[uint32][]weak.Pointer[Type]
	held   map[*Type]bool
}

func (tb *table) find(t types.Type) *Type {
	for _, pointer := range tb.byHash[typeutil.Hasher{}.Hash(t)] {
		if known := pointer.Value(); known != nil && types.Identical(known.Go, t) {
			tb.held[known] = true
			return known
		}
	}
	return nil
}

// Type returns the run-time form of t. It panics with a *Panic for one that cannot be erased.
func (m *Machine) Type(t types.Type) *Type {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.typeOf(types.Unalias(t))
}

func (m *Machine) typeOf(t types.Type) *Type {
	if known := m.types.find(t); known != nil {
		return known
	}
	made, hash := &Type{Go: t, Erased: m.working.erase(t), Boxed: m.loses(t), machine: m}, typeutil.Hasher{}.Hash(t)
	m.types.byHash[hash], m.types.held[made] = append(m.types.byHash[hash], weak.Make(made)), true
	if made.Boxed {
		Walk(m.library, t, func(part types.Type) bool {
			if _, ok := part.(*types.Named); ok && m.library.Compiled(part) == nil {
				made.inside = append(made.inside, m.typeOf(part))
			}
			return true
		})
	}
	return made
}

// Keep lets go of all types but some. The others last while a value or a cell's code needs them.
func (m *Machine) Keep(named []*types.Named) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answers.Clear()
	m.working.made, m.public.made = typeutil.Map{}, typeutil.Map{}
	before := m.types.held
	m.types.held = map[*Type]bool{}
	for t := range before {
		if !t.Boxed { // it holds no cell's code, and the next cell is likely to use it
			m.types.held[t] = true
		}
	}
	for _, t := range named {
		m.types.find(t)
	}
	runtime.KeepAlive(before)
	for hash, pointers := range m.types.byHash {
		m.types.byHash[hash] = slices.DeleteFunc(pointers, func(p weak.Pointer[Type]) bool { return p.Value() == nil })
		if len(m.types.byHash[hash]) == 0 {
			delete(m.types.byHash, hash)
		}
	}
}
