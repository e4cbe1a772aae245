package command

// This file takes apart what follows a command that asks about a table.

import (
	"fmt"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// Word is a stretch of a cell.
type Word struct {
	Text string
	At   int // its offset in the cell
}

// End returns the offset after the word.
func (w Word) End() int { return w.At + len(w.Text) }

// Mistake is an error at an offset of a cell.
type Mistake struct {
	At int
	error
}

// Errorf returns a Mistake at the word.
func (w Word) Errorf(format string, args ...any) error {
	return &Mistake{w.At, fmt.Errorf(format, args...)}
}

// The options of the commands that search for repairs.
const (
	Effort       = "effort"
	Alternatives = "alternatives"
)

// Option is a name=value before the tables.
type Option struct{ Name, Value Word }

// Question is the arguments of a command that asks about tables.
type Question struct {
	Options []Option
	Tables  []Word // as many as have been written, of those that the command takes
	Rest    Word   // a pattern or keys, up to the end of the command
}

// tables has how many tables each question takes.
var tables = map[string]int{Audit: 1, Why: 1, WhyNot: 1, Unwanted: 1, Differs: 2, Diff: 2}

// Tables returns how many tables the command asks about. It is 0 for one that is no question.
func (c Command) Tables() int { return tables[c.Name] }

var option = regexp.MustCompile(`^(\pL+)\s*=\s*`)

// Question splits the body of a question, however little of it has been written.
func (c Command) Question() (q Question) {
	rest := c.Body.skip("")
	for len(q.Tables) < c.Tables() && strings.Trim(rest.Text, "; \t\r\n") != "" {
		if match := option.FindStringSubmatch(rest.Text); match != nil && q.Tables == nil && slices.Contains([]string{Effort, Alternatives}, strings.ToLower(match[1])) {
			o := Option{Name: Word{strings.ToLower(match[1]), rest.At}}
			o.Value, rest = rest.from(len(match[0])).next(";")
			q.Options, rest = append(q.Options, o), rest.skip("")
			continue
		}
		table, after := rest.next(",;{")
		if table.Text = strings.TrimSuffix(table.Text, ":"); table.Text == "" {
			break
		}
		q.Tables, rest = append(q.Tables, table), after.skip(",")
	}
	if q.Rest = rest; c.Name == Audit || c.Name == Differs || c.Name == Diff { // a pattern's reader knows comments
		q.Rest = rest.uncommented()
	}
	return q
}

// uncommented has spaces in the place of SQL's line comments.
func (w Word) uncommented() Word {
	text := []byte(w.Text)
	for rest := w.skip(""); rest.Text != ""; rest = rest.skip("") {
		if line, _, _ := strings.Cut(rest.Text, "\n"); strings.HasPrefix(line, "--") {
			copy(text[rest.At-w.At:], strings.Repeat(" ", len(line)))
			rest = rest.from(len(line))
		} else {
			_, rest = rest.next("")
		}
	}
	return Word{string(text), w.At}
}

// Trimmed returns the word without the semicolons and space that it ends in.
func (w Word) Trimmed() Word { return Word{strings.TrimRight(w.Text, "; \t\r\n"), w.At} }

func (w Word) from(n int) Word { return Word{w.Text[n:], w.At + n} }

// skip passes over space, and some characters besides.
func (w Word) skip(also string) Word {
	return w.from(len(w.Text) - len(strings.TrimLeftFunc(w.Text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(also, r) })))
}

// next cuts the word at the first space, or other stop, that is not in quotes or brackets.
func (w Word) next(stops string) (first, rest Word) {
	at, depth, quote := 0, 0, rune(0)
	for at < len(w.Text) {
		r, width := utf8.DecodeRuneInString(w.Text[at:])
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"' || r == '`':
			quote = r
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth <= 0 && (unicode.IsSpace(r) || strings.ContainsRune(stops, r)):
			return Word{w.Text[:at], w.At}, w.from(at)
		}
		at += width
	}
	return w, w.from(at)
}

// List splits names that have commas or spaces between them, and may have brackets around them.
func (w Word) List() (names []Word) {
	if w = w.Trimmed().skip(""); strings.HasPrefix(w.Text, "(") && strings.HasSuffix(w.Text, ")") || strings.HasPrefix(w.Text, "[") && strings.HasSuffix(w.Text, "]") {
		w = Word{w.Text[1 : len(w.Text)-1], w.At + 1}
	}
	for w = w.skip(","); w.Text != ""; w = w.skip(",") {
		var name Word
		name, w = w.next(",")
		names = append(names, name)
	}
	return names
}

// checkQuestion finds what is missing from a question, or is too much.
func (c Command) checkQuestion() error {
	q, manual := c.Question(), Manuals[slices.IndexFunc(Manuals, func(m Manual) bool { return m.Name == c.Name })]
	rest := q.Rest.Trimmed()
	searches := c.Name == WhyNot || c.Name == Unwanted || c.Name == Differs
	switch match := option.FindStringSubmatch(c.Body.skip("").Text); {
	case !searches && q.Options != nil:
		return q.Options[0].Name.Errorf("%s takes no options", c.Name)
	case match != nil && q.Options == nil:
		if near, ok := nearest.Name(match[1], []string{Effort, Alternatives}); ok && searches {
			return c.Body.skip("").Errorf("there is no option %s; did you mean %s?", match[1], near)
		}
		return c.Body.skip("").Errorf("the table's name comes first, as in %s", manual.Example)
	case len(q.Tables) > 0 && slices.Contains([]string{"SELECT", "WITH", "FROM"}, strings.ToUpper(q.Tables[0].Text)) && rest.Text != "":
		return q.Tables[0].Errorf("put the query in brackets, or name it with %%%%sql NAME and give that name here")
	case c.Name == Why && len(q.Tables) > 0 && strings.EqualFold(q.Tables[0].Text, "not") && rest.Text != "":
		return q.Tables[0].Errorf("the command is one word; write %s", WhyNot)
	case len(q.Tables) < c.Tables():
		return Word{At: min(rest.At, c.Body.Trimmed().End())}.Errorf("a table is needed here: the usage is %s, as in %s", manual.Usage, manual.Example)
	case rest.Text == "" && c.Name == Unwanted:
		return Word{At: c.Body.Trimmed().End()}.Errorf("say which rows should not be there, as in %s", manual.Example)
	case rest.Text != "" && (c.Name == Audit || c.Name == Differs):
		return rest.skip("").Errorf("nothing more is expected here: the usage is %s", manual.Usage)
	}
	return nil
}

// goStart matches the variable that an expression of Go starts with, if it goes on to call or index something.
var goStart = regexp.MustCompile(`^([\pL_][\pL\pN_]*)[\pL\pN_.]*[(\[]`)

// IsGo reports whether a question's table is an expression of Go, such as project.Model("orders").
func IsGo(table string, lookup func(name string) types.Object) bool {
	match := goStart.FindStringSubmatch(table)
	return match != nil && lookup(match[1]) != nil && isExpression(table)
}
