package jinja

// This file carries edits of the compiled text over to the template.

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Edit puts a text in the place of some bytes.
type Edit struct {
	Start, End int
	Text       string
}

// The reasons for which an edit has no counterpart in the template.
var (
	ErrGenerated = errors.New("the text that changes comes from Jinja (a macro, a loop or a variable)")
	ErrBranches  = errors.New("the change reaches across a Jinja statement")
	ErrUnclear   = errors.New("the file's Jinja leaves open where the text that changes comes from")
)

// Patch returns the template that gives the compiled text with some edits made. Those are in order and do not overlap. Tags has, by the
// names of tables, the tags to write for them.
func (m *Map) Patch(edits []Edit, tags map[string]string) (string, error) {
	if len(m.pieces) == 0 {
		return "", ErrUnclear
	}
	edits = slices.Clone(edits)
	for i, e := range edits {
		edits[i] = m.narrowed(Edit{m.compiled.after(e.Start), m.compiled.after(e.End), newLines(e.Text).text})
	}
	edits = slices.DeleteFunc(edits, func(e Edit) bool { return e.Start == e.End && e.Text == "" })
	tags, err := m.movedTags(edits, tags)
	if err != nil {
		return "", err
	}
	var inFile, inKept []Edit
	for _, e := range edits {
		start, end, err := m.stretch(e.Start, e.End)
		if err != nil {
			return "", err
		}
		if m.extendsTag(e) {
			return "", ErrGenerated
		}
		// Jinja would take these marks for its own, also where one begins in the text before or ends in the text after.
		around := m.compiled.text[max(e.Start-1, 0):e.Start] + e.Text + m.compiled.text[e.End:min(e.End+1, len(m.compiled.text))]
		if opener.MatchString(around) {
			return "", ErrUnclear
		}
		text := withTags(e.Text, tags)
		inKept = append(inKept, Edit{len(kept(m.template.text[:start], m.items)), len(kept(m.template.text[:end], m.items)), text})
		if len(m.template.dropped) > strings.Count(m.template.text, "\n")/2 {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		inFile = append(inFile, Edit{m.template.before(start), m.template.before(end), text})
	}
	// A minus sign in a tag may strip space that an edit has put beside it.
	patched, apart := apply(m.template.original, inFile)
	wanted, _ := apply(kept(m.template.text, m.items), inKept)
	text := newLines(patched).text
	if items, _ := scan(text); !apart || kept(text, items) != wanted {
		return "", ErrUnclear
	}
	return patched, nil
}

// kept returns the start of a template without its comments and the space that is stripped.
func kept(start string, items []item) string {
	var b strings.Builder
	for _, it := range items {
		b.WriteString(start[min(it.start, len(start)):min(it.end, len(start))])
	}
	return b.String()
}

// extendsTag reports whether an edit makes a longer word or number of one that a tag gave, as in 5 to 5.5.
func (m *Map) extendsTag(e Edit) bool {
	const joiners = "_.-:"
	joins := func(r rune, _ int) bool {
		return strings.ContainsRune(joiners, r) || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	tagAt := func(offset int) bool {
		i := m.pieceAt(offset)
		return offset >= 0 && i < len(m.pieces) && m.pieces[i].is(unknown) && joins(rune(m.compiled.text[offset]), 1)
	}
	return tagAt(e.Start-1) && joins(utf8.DecodeRuneInString(e.Text)) && !strings.HasPrefix(e.Text, "::") ||
		tagAt(e.End) && joins(utf8.DecodeLastRuneInString(e.Text))
}

// apply reports false if the edits overlap.
func apply(text string, edits []Edit) (string, bool) {
	var b strings.Builder
	at := 0
	for _, e := range edits {
		if e.Start < at {
			return "", false
		}
		b.WriteString(text[at:e.Start] + e.Text)
		at = e.End
	}
	return b.String() + text[at:], true
}

// narrowed takes from an edit what it leaves as it is, at both ends. An end that then lies within what a tag gave goes back to the edge
// of that, if the edit has it all or only space lies between.
func (m *Map) narrowed(e Edit) Edit {
	text, start, end := m.compiled.text, e.Start, e.End
	for e.Start < e.End && e.Text != "" && text[e.Start] == e.Text[0] {
		e.Start, e.Text = e.Start+1, e.Text[1:]
	}
	for e.Start < e.End && e.Text != "" && text[e.End-1] == e.Text[len(e.Text)-1] {
		e.End, e.Text = e.End-1, e.Text[:len(e.Text)-1]
	}
	blank := func(from, to int) bool { return from >= to || strings.TrimSpace(text[from:to]) == "" }
	if p, ok := m.cut(e.Start); ok && blank(e.Start, p.to) && e.End <= p.to && strings.IndexAny(e.Text, " \t\n),") == 0 {
		return Edit{p.to, p.to, e.Text + text[e.End:p.to]}
	} else if ok && blank(p.from, start) {
		e.Start, e.Text = p.from, text[p.from:e.Start]+e.Text
	}
	if p, ok := m.cut(e.End); ok && blank(end, p.to) {
		e.End, e.Text = p.to, e.Text+text[e.End:p.to]
	} else if ok && blank(p.from, e.End) && strings.HasSuffix(e.Text, text[p.from:e.End]) {
		e.End, e.Text = p.from, strings.TrimSuffix(e.Text, text[p.from:e.End])
	}
	return e
}

// cut returns what a tag gave, if an offset lies strictly within that.
func (m *Map) cut(offset int) (piece, bool) {
	if i := m.pieceAt(offset); i < len(m.pieces) && m.pieces[i].from < offset && m.pieces[i].whole && !m.pieces[i].is(literal) {
		return m.pieces[i], true
	}
	return piece{}, false
}

// movedTags adds to the tags those that the edits take out of the template, by what they gave. What a macro or a variable gave must
// come back as it was, or go with the SQL around it. Anything else would put a constant in the place of the tag.
func (m *Map) movedTags(edits []Edit, given map[string]string) (map[string]string, error) {
	tags := map[string]string{}
	maps.Copy(tags, given)
	for _, e := range edits {
		for i := m.pieceAt(e.Start); i < len(m.pieces) && m.pieces[i].from < e.End; i++ {
			p := m.pieces[i]
			if p.part == nil || p.kind == literal || !p.whole || p.from < e.Start || p.to > e.End {
				continue // stretch refuses what it must of these
			}
			gave, tag := m.compiled.text[p.from:p.to], m.template.text[p.start:p.end]
			if core := strings.TrimSpace(gave); strings.Count(core, "\n") < strings.Count(gave, "\n") {
				gave = core // space with a newline in it is a macro's layout, and in no string
			}
			if strings.HasPrefix(tag, "{%") {
				return nil, ErrGenerated
			}
			back := 0
			for _, other := range edits {
				back += len(occurrences(other.Text, gave))
			}
			switch dropped := slices.Contains([]string{"", "true"}, strings.ToLower(strings.TrimSpace(e.Text))); {
			case p.kind == relation || back == 1 && tags[gave] == "":
				tags[gave] = tag
			case gave != "" && (back > 0 || !dropped):
				return nil, ErrGenerated
			}
		}
	}
	return tags, nil
}

// occurrences lists the offsets at which a text has a piece that is no part of a longer word or number.
func occurrences(text, piece string) (found []int) {
	inWord := func(r rune, _ int) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	glued := func(a, b string) bool {
		return inWord(utf8.DecodeLastRuneInString(a)) && inWord(utf8.DecodeRuneInString(b))
	}
	for at := 0; piece != ""; at++ {
		n := strings.Index(text[at:], piece)
		if n < 0 {
			break
		}
		at += n
		if !glued(text[:at], piece) && !glued(piece, text[at+len(piece):]) {
			found = append(found, at)
		}
	}
	return found
}

// withTags writes tags in the place of what they give.
func withTags(text string, tags map[string]string) string {
	var found, apart []Edit
	for gave, tag := range tags {
		for _, at := range occurrences(text, gave) {
			found = append(found, Edit{at, at + len(gave), tag})
		}
	}
	slices.SortFunc(found, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	for _, e := range found {
		if len(apart) == 0 || apart[len(apart)-1].End <= e.Start {
			apart = append(apart, e)
		}
	}
	text, _ = apply(text, apart)
	return text
}

// stretch gives the bytes of the template that gave some of the compiled text, and nothing else.
func (m *Map) stretch(from, to int) (start, end int, err error) {
	if from == to {
		start, err = m.gap(from)
		return start, start, err
	}
	first, last := m.pieceAt(from), m.pieceAt(to-1)
	for _, p := range m.pieces[first : last+1] {
		if p.part == nil {
			return 0, 0, ErrUnclear
		}
		if p.kind != literal && (!p.whole || p.from < from || p.to > to) {
			return 0, 0, ErrGenerated
		}
	}
	start, end = m.pieces[first].edge(from), m.pieces[last].edge(to)
	for _, it := range m.items {
		gave := func(p piece) bool { return p.start == it.start }
		if it.opener != "" && it.start >= start && it.end <= end && (it.opener == "{%" || !slices.ContainsFunc(m.pieces[first:last+1], gave)) {
			return 0, 0, ErrBranches
		}
	}
	return start, end, nil
}

// edge gives the place in the template for an offset within a literal, or at either end of what a tag gave.
func (p piece) edge(offset int) int {
	switch {
	case p.kind == literal:
		return p.start + offset - p.offset
	case offset == p.from:
		return p.start
	default:
		return p.end
	}
}

// gap gives the place in the template at which to add text. Between two parts, it is beside the one that fewer ifs enclose.
func (m *Map) gap(offset int) (int, error) {
	var sides []piece
	err := ErrUnclear
	for i := m.pieceAt(offset - 1); i < len(m.pieces) && m.pieces[i].from <= offset; i++ {
		if p := m.pieces[i]; p.is(literal) || p.whole && (offset == p.from || offset == p.to) {
			sides = append(sides, p)
		} else if p.part != nil {
			err = ErrGenerated
		}
	}
	if len(sides) == 0 {
		return 0, err
	}
	return slices.MinFunc(sides, func(a, b piece) int { return a.depth - b.depth }).edge(offset), nil
}
