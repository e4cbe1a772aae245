package check

// This file recalls how a cell declared a name.

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// span is a range of a cell.
type span struct{ pos, end token.Pos }

// Comment returns the comment lines directly above the latest declaration of one of the cells' objects.
func (s *Scope) Comment(obj types.Object) string {
	pos := obj.Pos()
	if latest, ok := s.written[obj]; ok {
		pos = latest.pos
	}
	place := s.Place(pos)
	if place.Source == nil {
		return ""
	}
	var lines []string
	for _, line := range slices.Backward(strings.Split(place.Source.Text, "\n")[:place.Line-1]) {
		text, ok := strings.CutPrefix(strings.TrimSpace(line), "//")
		if !ok {
			break
		}
		lines = append(lines, strings.TrimPrefix(text, " "))
	}
	slices.Reverse(lines)
	return strings.Join(lines, "\n")
}

// Text returns the latest declaration of a function or variable that a cell has run, or nothing.
func (s *Scope) Text(obj types.Object) string {
	latest, ok := s.written[obj]
	if !ok {
		return ""
	}
	return s.Place(latest.pos).Source.Text[s.offset(latest.pos):s.offset(latest.end)]
}
