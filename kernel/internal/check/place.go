package check

// This file maps positions back to cells.

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/site"
)

// Source is the text of one run of a cell.
type Source struct {
	Count   int
	Text    string
	Written string // Text with its commands, which are not Go

	draft bool // its mistakes are passed over
	files []*token.File
}

// Place is a position in a cell. Its Source is nil for a position in library code.
type Place struct {
	Source       *Source
	Line, Column int // from 1; the column counts bytes
}

// Site returns the place as the engine records it.
func (p Place) Site() site.Position {
	if p.Source == nil {
		return site.Position{}
	}
	return site.Position{Cell: p.Source.Count, Line: p.Line, Column: p.Column}
}

// Error is a mistake that is found before a cell runs.
type Error struct {
	Place   Place
	Message string
}

// Errors is one or more mistakes.
type Errors []Error

func (e Errors) Error() string { return e[0].Message }

// Place locates a position. One beyond the end of a cell becomes the end of its last line.
func (s *Scope) Place(pos token.Pos) Place {
	found, ok := s.sources.Load(s.fset.File(pos))
	if !ok {
		return Place{}
	}
	src, at := found.(*Source), s.fset.PositionFor(pos, false)
	text := strings.TrimRight(src.Text, " \t\r\n")
	if last := strings.Count(text, "\n") + 1; at.Line-1 > last {
		return Place{src, last, len(text) - strings.LastIndex(text, "\n")}
	}
	return Place{src, max(1, at.Line-1), at.Column}
}

// offset returns the offset of a position in the text of its cell, which begins on the second line of its file.
func (s *Scope) offset(pos token.Pos) int {
	file := s.fset.File(pos)
	if file == nil || file.LineCount() < 2 {
		return -1
	}
	return int(pos - file.LineStart(2))
}

// forget drops the positions of a source that nothing refers to.
func (s *Scope) forget(src *Source) {
	for _, file := range src.files {
		s.sources.Delete(file)
		s.fset.RemoveFile(file)
	}
}

// Errorf returns Errors with one mistake.
func (s *Scope) Errorf(pos token.Pos, format string, args ...any) error {
	return Errors{{s.Place(pos), fmt.Sprintf(format, args...)}}
}
