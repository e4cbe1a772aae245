package pattern

// This file gives a pattern the shape in which it is drawn.

import (
	"fmt"
	"strings"
)

// Branch is one vertex of a drawn pattern, with the edge that leads to it.
type Branch struct {
	Name string // of an attribute; empty for the other vertices
	// Word says what a vertex is that has no name: "row", "member", "either" and the like.
	Word       string
	Descendant bool // the edge reaches any depth
	// Test is the condition on the value, where that is not drawn as branches. It is Any or Others for a placeholder.
	Test     string
	Branches []Branch
}

// The placeholders.
const (
	Any    = "?"
	Others = "*"
)

// Outline gives the tree of a pattern that has no mistake.
func (t *Tree) Outline() Branch { return t.root.outline(Branch{Word: "row"}) }

// outline completes the vertex that a node describes.
func (n *node) outline(b Branch) Branch {
	below := func(word string) {
		for _, part := range n.parts {
			b.Branches = append(b.Branches, part.outline(Branch{Word: word}))
		}
	}
	switch {
	case !n.branches():
		b.Test = n.String()
	case n.form == record:
		for _, e := range n.parts {
			if e.form == written {
				b.Branches = append(b.Branches, Branch{Word: "where", Test: e.name})
				continue
			}
			b.Branches = append(b.Branches, e.parts[0].outline(Branch{Name: e.spelt(), Descendant: e.descendant}))
		}
	case n.form == list:
		if below("member"); n.open {
			b.Branches = append(b.Branches, Branch{Test: Others})
		}
	case n.form == counted:
		below(fmt.Sprintf("%s %s members", n.op, Spell(n.values[0].Value, n.values[0].Type)))
	case n.form == negated:
		below("not")
	case n.form == oneOf:
		below("or")
		b.Branches[0].Word = "either"
	default:
		below("and")
		b.Branches[0].Word = "both"
	}
	return b
}

// branches reports whether a node reaches inside its value.
func (n *node) branches() bool {
	for _, part := range n.parts {
		if n.form == record || n.form == list || n.form == counted || part.branches() {
			return true
		}
	}
	return false
}

// String draws the pattern as a tree, one edge a line.
func (t *Tree) String() string {
	if err := t.Err(); err != nil {
		return err.Error()
	}
	return t.Outline().String()
}

// String draws the branch and all below it.
func (b Branch) String() string {
	var text strings.Builder
	text.WriteString(b.Name + b.Word)
	b.draw(&text, "")
	return text.String()
}

func (b Branch) draw(text *strings.Builder, indent string) {
	for i, part := range b.Branches {
		branch, below := "├─ ", "│  "
		if i == len(b.Branches)-1 {
			branch, below = "└─ ", "   "
		}
		if part.Descendant {
			branch += ".."
		}
		text.WriteString("\n" + indent + branch + part.Name + part.Word)
		switch part.Test {
		case "":
			part.draw(text, indent+below)
		case Others:
			text.WriteString("* (any other members)")
		default:
			text.WriteString(": " + part.Test)
		}
	}
}
