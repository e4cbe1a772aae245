// Package site records where a user wrote a call.
//
// In a compiled program the call stack says so. In a notebook it shows only the interpreter, so the kernel rewrites
// each call to pass its result through [Stamp].
package site

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
)

// Position is a place in a notebook cell, in a Go file or in the file of a dbt model. The zero Position is unknown.
type Position struct {
	Cell   int    // the cell's execution count, or 0 in a file
	File   string // empty in a cell
	Line   int    // from 1
	Column int    // from 1, or 0 where it is unknown
	Model  string // the name of a dbt model; File is then its path in the project, and Line is 0 where it is not certain
}

// String gives "cell 3, line 2", "main.go, line 2", "models/orders.sql:2", or nothing for an unknown position.
func (p Position) String() string {
	switch {
	case p.Model != "" && p.Line > 0:
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	case p.Model != "":
		return p.File
	case p.Line == 0:
		return ""
	case p.File != "":
		return fmt.Sprintf("%s, line %d", filepath.Base(p.File), p.Line)
	default:
		return fmt.Sprintf("cell %d, line %d", p.Cell, p.Line)
	}
}

// Mark holds the position of the call that made a value. A public type embeds it through an unexported alias, which
// adds nothing to that type's API. Copies of a Mark share the position.
type Mark struct {
	position *atomic.Pointer[Position]
}

// Marked is any value that embeds a Mark.
type Marked interface {
	siteMark() Mark
}

func (m Mark) siteMark() Mark { return m }

// Fresh returns a mark of its own for a value that no call of the user's has made.
func Fresh() Mark { return Mark{position: new(atomic.Pointer[Position])} }

// kernel starts the name of each function of the kernel, which makes calls for a cell's commands.
const kernel = "github.com/wherefore-kernel/wherefore/kernel."

// Caller marks the caller of the function that calls it. Under an interpreter the position stays unknown until Stamp.
func Caller() Mark {
	m := Fresh()
	var pcs [1]uintptr
	if runtime.Callers(3, pcs[:]) == 0 {
		return m
	}
	frame, _ := runtime.CallersFrames(pcs[:]).Next()
	if !strings.HasPrefix(frame.Function, "reflect.") && !strings.HasPrefix(frame.Function, "runtime.") && !strings.HasPrefix(frame.Function, kernel) {
		m.position.Store(&Position{File: frame.File, Line: frame.Line})
	}
	return m
}

// Stamp gives a position to a value that has none. The first stamp wins, so a frame that passes through further calls
// keeps the place where it was built. The value must not be a nil pointer.
func Stamp(v Marked, p Position) {
	if m := v.siteMark(); m.position != nil {
		m.position.CompareAndSwap(nil, &p)
	}
}

// Restamp replaces the position of a value that the kernel has built for a cell.
func Restamp(v Marked, p Position) { v.siteMark().position.Store(&p) }

// Of returns the position of a value.
func Of(v Marked) Position {
	if m := v.siteMark(); m.position != nil {
		if p := m.position.Load(); p != nil {
			return *p
		}
	}
	return Position{}
}
