// Package jinja leads from the text that a template has given back to the template, without running it.
//
// Read template.go first. It makes a graph of all that a template could give, in which a tag gives any text and an if either branch.
// align.go finds every way through that graph which spells the compiled text. The way that Jinja took is among them, so where they all
// agree the answer is certain, and elsewhere there is none. patch.go carries edits of the compiled text over to the template.
package jinja

import (
	"regexp"
	"strings"
	"unicode"
)

// kind says what a part of a template gives.
type kind uint8

const (
	silent   kind = iota // nothing
	literal              // its own text
	relation             // the name of one table
	unknown              // any text
)

// part is a vertex of the graph.
type part struct {
	kind       kind
	text       string // what a literal or a relation gives
	start, end int    // in the template
	depth      int    // the number of ifs around it
	next       []int
}

// item is a tag, or the text between two.
type item struct {
	opener     string // "{{", "{%", or nothing for text
	start, end int
	body       string // of a tag, without its marks and the space around
}

var (
	opener    = regexp.MustCompile(`\{[{%#]`)
	endRaw    = regexp.MustCompile(`\{%[-+]?\s*endraw\s*[-+]?%\}`)
	firstWord = regexp.MustCompile(`^\w*`)
	assigns   = regexp.MustCompile(`^set\b[^=|]*=`)
	// plainCall matches a call that has no other call or filter after it. Brackets in its arguments have been taken out.
	plainCall = regexp.MustCompile(`^(\w+)\s*(\(\))?$`)
)

// scan splits a template. It leaves out comments, and the space that a minus sign strips. It reports false if a tag is never closed.
func scan(template string) (items []item, ok bool) {
	strips, find := false, opener
	for at := 0; ; {
		start := len(template)
		if match := find.FindStringIndex(template[at:]); match != nil {
			start = at + match[0]
		}
		end := start
		if start+2 < len(template) && template[start+2] == '-' {
			end = at + len(strings.TrimRightFunc(template[at:end], IsSpace))
		}
		if strips {
			at = end - len(strings.TrimLeftFunc(template[at:end], IsSpace))
		}
		if at < end {
			items = append(items, item{start: at, end: end})
		}
		if start == len(template) {
			return items, true
		}
		if at = tagEnd(template, start); at < 0 {
			return nil, false
		}
		tag := item{opener: template[start : start+2], start: start, end: at, body: strings.TrimSpace(strings.Trim(template[start+2:at-2], "-+"))}
		if strips, find = at-3 > start+2 && template[at-3] == '-', opener; tag.opener == "{%" && tag.body == "raw" {
			find = endRaw
		}
		if tag.opener != "{#" {
			items = append(items, tag)
		}
	}
}

// IsSpace reports whether Python strips a character as space.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

// tagEnd returns the offset after the tag that opens at start, or -1. A closing mark counts only outside strings and brackets.
func tagEnd(template string, start int) int {
	closer := map[byte]string{'{': "}}", '%': "%}", '#': "#}"}[template[start+1]]
	end := -1
	if closer == "#}" {
		if n := strings.Index(template[start+2:], closer); n >= 0 {
			end = start + 2 + n + 2
		}
		return end
	}
	outside(template[start+2:], func(at int) bool {
		if strings.HasPrefix(template[start+2+at:], closer) {
			end = start + 2 + at + 2
		}
		return end < 0
	})
	return end
}

// outside visits the offsets of some code that lie in no string and between no brackets, until visit returns false.
func outside(code string, visit func(at int) bool) {
	for at, depth := 0, 0; at < len(code); at++ {
		c := code[at]
		if depth > 0 && strings.IndexByte(")]}", c) >= 0 {
			if depth--; c != ')' {
				continue
			}
		}
		if depth == 0 && !visit(at) {
			return
		}
		switch c {
		case '(', '[', '{':
			depth++
		case '"', '\'':
			for at++; at < len(code) && code[at] != c; at++ {
				if code[at] == '\\' {
					at++
				}
			}
		}
	}
}

// called returns the function that an expression does nothing but call, or the variable that it is.
func called(expression string) string {
	var bare []byte
	outside(expression, func(at int) bool {
		bare = append(bare, expression[at])
		return true
	})
	if match := plainCall.FindSubmatch(bare); match != nil {
		return string(match[1])
	}
	return ""
}

// What the statements give. A block ends in its own name after "end", and is taken as a whole. Any other statement may give any text.
var (
	blocks     = map[string]kind{"for": unknown, "call": unknown, "filter": unknown, "block": unknown, "macro": silent, "set": silent}
	statements = map[string]bool{"set": true, "do": true, "import": true, "from": true, "with": true, "endwith": true, "raw": true, "endraw": true}
)

// graph has the parts of a template. Every way starts at the first and ends at the last.
type graph []part

// newGraph reports false if the template's blocks do not pair. Relations lists all that ref, source and this can give. If it is nil,
// nothing is assumed of any function.
func newGraph(items []item, relations []string) (g graph, ok bool) {
	type branching struct {
		fork int
		ends []int
		full bool // it has an else
	}
	var open []branching
	g, tails := graph{{}}, []int{0}
	add := func(parts ...part) {
		var added []int
		for _, p := range parts {
			for _, tail := range tails {
				g[tail].next = append(g[tail].next, len(g))
			}
			p.depth = len(open)
			added, g = append(added, len(g)), append(g, p)
		}
		tails = added
	}
	for i := 0; i < len(items); i++ {
		it := items[i]
		word, p := it.word(), part{kind: unknown, start: it.start, end: it.end}
		switch _, isBlock := blocks[word]; {
		case it.opener == "":
			p.kind = literal
			add(p)
		case it.opener == "{{":
			add(expression(p, called(it.body), relations)...)
		case word == "if":
			add(part{})
			open = append(open, branching{fork: tails[0]})
		case word == "elif" || word == "else" || word == "endif":
			if len(open) == 0 {
				return nil, false
			}
			b := &open[len(open)-1]
			b.ends, b.full, tails = append(b.ends, tails...), b.full || word == "else", []int{b.fork}
			if word == "endif" {
				if tails = b.ends; !b.full {
					tails = append(tails, b.fork)
				}
				open = open[:len(open)-1]
				add(part{})
			}
		case isBlock && it.opens(word):
			if i = blockEnd(items, i); i < 0 {
				return nil, false
			}
			p.kind, p.end = blocks[word], items[i].end
			add(p)
		case !statements[word]:
			add(p)
		}
	}
	add(part{})
	return g, len(open) == 0
}

// expression gives the parts of which an expression's tag is one.
func expression(p part, function string, relations []string) (parts []part) {
	switch {
	case relations != nil && function == "config":
		p.kind = silent
	case len(relations) > 0 && (function == "ref" || function == "source" || function == "this"):
		for _, name := range relations {
			p.kind, p.text = relation, name
			parts = append(parts, p)
		}
		return parts
	}
	return []part{p}
}

// word returns the first word of a statement.
func (it item) word() string {
	if it.opener != "{%" {
		return ""
	}
	return firstWord.FindString(it.body)
}

func (it item) opens(block string) bool { return it.word() == block && !assigns.MatchString(it.body) }

// blockEnd returns the index of the tag that ends the block which the i-th opens, or -1.
func blockEnd(items []item, i int) int {
	block := items[i].word()
	for depth := 0; i < len(items); i++ {
		if items[i].opens(block) {
			depth++
		} else if items[i].word() == "end"+block {
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}
