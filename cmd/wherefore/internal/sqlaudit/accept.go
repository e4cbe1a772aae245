package sqlaudit

// This file reads the comments that accept findings.

import (
	"regexp"
	"slices"
	"sort"
	"strings"
)

// AcceptComment is how such a comment starts.
const AcceptComment = "-- wherefore:accept"

var acceptPattern = regexp.MustCompile(`(?i)\bwherefore:[ \t]*accept\b[ \t]*([a-z][a-z-]*(?:[ \t]*,[ \t]*[a-z][a-z-]*)*)?`)

// acceptance is one kind that a comment names.
type acceptance struct {
	at   Place
	line int    // of the findings that it accepts
	kind string // empty if the comment names none
	used bool
}

// acceptances searches what lies between the tokens, so that text in quotes accepts nothing. A comment is for its own line or, if
// no SQL stands there, for the next that has some.
func (s script) acceptances() (all []*acceptance) {
	for i := range len(s.Tokens) + 1 {
		start, end := 0, len(s.Source)
		if i > 0 {
			start = s.Tokens[i-1].Span.End
		}
		if i < len(s.Tokens) {
			end = s.Tokens[i].Span.Start
		}
		for _, match := range acceptPattern.FindAllStringSubmatchIndex(s.Source[start:end], -1) {
			at := s.place(start + match[0])
			line, kinds := at.Line, ""
			if i == 0 || s.place(start).Line < line {
				line = s.place(end).Line
			}
			if match[2] >= 0 {
				kinds = s.Source[start+match[2] : start+match[3]]
			}
			for kind := range strings.SplitSeq(kinds, ",") {
				all = append(all, &acceptance{at: at, line: line, kind: strings.ToLower(strings.TrimSpace(kind))})
			}
		}
	}
	return all
}

// linesOf lists the lines on which a comment accepts a finding: its own, and those of the words that open its clause. So the comment can
// stand beside a JOIN whose ON has a line of its own.
func (s script) linesOf(at Place) []int {
	lineOf := func(token int) int { return s.place(s.Tokens[token].Span.Start).Line }
	before := sort.Search(len(s.Tokens), func(i int) bool {
		p := s.place(s.Tokens[i].Span.Start)
		return p.Line > at.Line || p.Line == at.Line && p.Column >= at.Column
	}) - 1
	for s.Key(before) == "(" {
		before--
	}
	lines := []int{at.Line}
	if slices.Contains([]string{"ON", "USING", "WHERE", "HAVING", "QUALIFY"}, s.Key(before)) {
		lines = append(lines, lineOf(before))
	}
	if s.Key(before) == "ON" || s.Key(before) == "USING" || s.Key(before+1) == "USING" {
		if join := s.Back(before, "JOIN"); s.Key(join) == "JOIN" {
			lines = append(lines, lineOf(join))
		}
	}
	return lines
}
