package jinja

// This file finds which part of a template gave each byte of the compiled text.

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

// Map leads from a compiled text to its template.
type Map struct {
	template, compiled lines
	items              []item
	pieces             []piece // they cover the compiled text, or there are none
}

// lines is a text in which every line ends as Jinja ends it, in "\n" alone.
type lines struct {
	text     string
	original string
	dropped  []int // the offsets in text of the newlines that had a "\r" before them
}

func newLines(original string) lines {
	l := lines{original: original, text: strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(original)}
	for at := range len(original) {
		if strings.HasPrefix(original[at:], "\r\n") {
			l.dropped = append(l.dropped, at-len(l.dropped))
		}
	}
	return l
}

// before and after turn an offset in the text into one in the original, and back.
func (l lines) before(offset int) int { return offset + sort.SearchInts(l.dropped, offset) }
func (l lines) after(offset int) int {
	return offset - sort.Search(len(l.dropped), func(i int) bool { return l.dropped[i]+i >= offset })
}

// piece is a stretch of the compiled text.
type piece struct {
	from, to int
	*part         // that gave it, or nil if the ways disagree
	offset   int  // in the compiled text, at which a literal starts
	whole    bool // the part gave this and no more
	line     int  // in the template, from 1, if all the ways agree on it
}

// Align maps a compiled text to its template. Relations lists the names that ref, source and this can give.
func Align(template, compiled string, relations []string) *Map {
	m := &Map{template: newLines(template), compiled: newLines(compiled)}
	if !m.align(append([]string{}, relations...)) { // the project may have a ref of its own
		m.align(nil)
	}
	return m
}

// mostWork bounds the parts of a template times the bytes that it gives. Past it nothing is mapped.
const mostWork = 1 << 28

func (m *Map) align(relations []string) bool {
	items, ok := scan(m.template.text)
	g, paired := newGraph(items, relations)
	text := m.compiled.text
	if !ok || !paired || len(g)*len(text) > mostWork {
		return false
	}
	for i, p := range g {
		if p.kind == literal {
			g[i].text = m.template.text[p.start:p.end]
		}
	}
	forward := g.reach(text)
	if !forward[len(g)-1].has(len(text)) {
		return false
	}
	backward := g.reversed().reach(reversed(text))
	slices.Reverse(backward)

	lineAt := make([]int, len(m.template.text)+1)
	lineAt[0] = 1
	for at := range len(m.template.text) {
		lineAt[at+1] = lineAt[at] + strings.Count(m.template.text[at:at+1], "\n")
	}
	bytes, claimed := make([]piece, len(text)), make([]bool, len(text))
	claim := func(p *part, from, to int) {
		for at := from; at < to; at++ {
			own, old := piece{from: from, to: to, part: p, offset: from, line: lineAt[p.start]}, &bytes[at]
			if p.kind == literal {
				own.line = lineAt[p.start+at-from]
			}
			if !claimed[at] {
				*old, claimed[at] = own, true
			} else if *old = (piece{line: old.line}); old.line != own.line {
				old.line = 0
			}
		}
	}
	for i := range g {
		switch p := &g[i]; p.kind {
		case unknown:
			claim(p, forward[i].least(), len(text)-backward[i].least())
		case literal, relation:
			for _, at := range forward[i].matches(text, p.text) {
				if backward[i].has(len(text) - at - len(p.text)) {
					claim(p, at, at+len(p.text))
				}
			}
		case silent:
		}
	}
	for from := 0; from < len(bytes); {
		p, to := bytes[from], from+1
		for to < len(bytes) && bytes[to].part == p.part && bytes[to].offset == p.offset && (p.is(literal) || bytes[to].line == p.line) {
			to++
		}
		p.from, p.to, p.whole = from, to, p.from == from && p.to == to
		m.pieces, from = append(m.pieces, p), to
	}
	m.items = items
	return true
}

func (p piece) is(k kind) bool { return p.part != nil && p.kind == k }

// offsets is a set of offsets in a text: some single ones, and all from one on.
type offsets struct {
	each map[int]bool
	from int
}

func (o offsets) has(at int) bool { return at >= o.from || o.each[at] }

func (o offsets) least() int {
	least := o.from
	for at := range o.each {
		least = min(least, at)
	}
	return least
}

// matches lists those at which a text has a piece.
func (o offsets) matches(text, piece string) (found []int) {
	for at := range o.each {
		if at < o.from && strings.HasPrefix(text[at:], piece) {
			found = append(found, at)
		}
	}
	for at := o.from; at < len(text); at++ {
		n := strings.Index(text[at:], piece)
		if n < 0 {
			break
		}
		at += n
		found = append(found, at)
	}
	return found
}

// reach gives, for each part, the offsets at which a way that has spelt the text so far can come to it.
func (g graph) reach(text string) []offsets {
	reached := make([]offsets, len(g))
	for i := range reached {
		reached[i] = offsets{each: map[int]bool{}, from: len(text) + 1}
	}
	reached[0].each[0] = true
	for i, p := range g { // every edge leads to a later part
		left := reached[i]
		switch p.kind {
		case unknown:
			left = offsets{from: left.least()}
		case literal, relation:
			left = offsets{each: map[int]bool{}, from: len(text) + 1}
			for _, at := range reached[i].matches(text, p.text) {
				left.each[at+len(p.text)] = true
			}
		case silent:
		}
		for _, next := range p.next {
			reached[next].from = min(reached[next].from, left.from)
			for at := range left.each {
				reached[next].each[at] = true
			}
		}
	}
	return reached
}

// reversed returns the graph that spells the same texts backwards.
func (g graph) reversed() graph {
	r, last := make(graph, len(g)), len(g)-1
	for i, p := range g {
		r[last-i].kind, r[last-i].text = p.kind, reversed(p.text)
		for _, next := range p.next {
			r[last-next].next = append(r[last-next].next, last-i)
		}
	}
	return r
}

func reversed(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}

// pieceAt returns the index of the piece that has a byte of the compiled text, or the number of pieces.
func (m *Map) pieceAt(offset int) int {
	return sort.Search(len(m.pieces), func(i int) bool { return m.pieces[i].to > offset })
}

// Place gives the line and the column in the template, from 1, of a byte of the compiled text. For what a tag or a loop gave they are
// those of that tag. Either is 0 where it is not certain.
func (m *Map) Place(offset int) (line, column int) {
	offset = m.compiled.after(offset)
	i := m.pieceAt(offset)
	if i == len(m.pieces) {
		return 0, 0
	}
	p := m.pieces[i]
	if p.part == nil {
		return p.line, 0
	}
	before := m.template.text[:p.start]
	if p.kind == literal {
		before = m.template.text[:p.start+offset-p.offset]
	}
	own := strings.TrimPrefix(before[strings.LastIndex(before, "\n")+1:], "\ufeff")
	return strings.Count(before, "\n") + 1, utf8.RuneCountInString(own) + 1
}
