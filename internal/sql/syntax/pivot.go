package syntax

// This file has the tree of PIVOT and UNPIVOT, and helps the parser with a PIVOT whose columns come from the data. DuckDB makes
// several statements of that, and serialises none, so the text that it is shown has a list for each key.

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Pivot holds the parts of a Table that is a PIVOT or an UNPIVOT.
type Pivot struct {
	Aggregates   []*Expr
	ValueNames   []string   `json:"unpivot_names"` // only an UNPIVOT has them
	On           []PivotKey `json:"pivots"`
	Groups       []string
	IncludeNulls bool `json:"include_nulls"`
}

// PivotKey is one `x IN (...)`.
type PivotKey struct {
	Exprs   []*Expr  `json:"pivot_expressions"`
	Names   []string `json:"unpivot_names"`
	Entries []PivotEntry
	Enum    string `json:"pivot_enum"` // FromData where no list is written
}

// PivotEntry is one member of a list. It has either constants, among which a bare name counts as its text, or an expression.
type PivotEntry struct {
	Values []*Value
	Expr   *Expr `json:"star_expr"`
	Alias  string
}

// FromData is the Enum of a key that has no list.
const FromData = " "

func (p *Pivot) exprs() []*Expr {
	exprs := present(p.Aggregates...)
	for _, key := range p.On {
		exprs = append(exprs, key.Exprs...)
		for _, entry := range key.Entries {
			exprs = append(exprs, present(entry.Expr)...)
		}
	}
	return exprs
}

var endsPivot = []string{"ORDER", "LIMIT", "OFFSET", "FETCH", "UNION", "EXCEPT", "INTERSECT", ";"}

// until returns the first token from one on that is a key or closes the brackets around it. It enters no brackets.
func (t *Text) until(from int, keys ...string) int {
	i := from
	for i < len(t.Tokens) && t.Tokens[i].Pair >= i && !t.keyIn(i, keys...) {
		i = t.Tokens[i].Pair + 1
	}
	return i
}

// suffix returns the bracket that follows a PIVOT or an UNPIVOT which stands after its table, or -1 for one that starts a query.
func (t *Text) suffix(keyword int) int {
	open := keyword + 1
	if t.keyIn(open, "INCLUDE", "EXCLUDE") && t.Key(open+1) == "NULLS" {
		open += 2
	}
	if t.Key(open) != "(" || t.Key(t.until(open+1, "FOR")) != "FOR" {
		return -1
	}
	return open
}

// PivotSpan returns the span from a PIVOT or an UNPIVOT to its end.
func (t *Text) PivotSpan(keyword int) plan.Span {
	if open := t.suffix(keyword); open >= 0 {
		return t.Between(keyword, t.Tokens[open].Pair)
	}
	return t.Between(keyword, t.until(keyword+1, endsPivot...)-1)
}

// pivotOn returns the ON of a PIVOT that starts a query, which follows those of the joins in its table, or -1.
func (t *Text) pivotOn(keyword int) int {
	joins := 0
	for i := keyword; t.suffix(keyword) < 0; {
		switch i = t.until(i+1, append([]string{"JOIN", "ON", "USING"}, endsPivot...)...); {
		case t.Key(i) == "JOIN" && !t.keyIn(t.StartOfJoin(i), "CROSS", "NATURAL", "POSITIONAL"):
			joins++
		case t.Key(i) == "JOIN":
		case t.keyIn(i, "ON", "USING") && joins > 0:
			joins--
		case t.Key(i) == "ON":
			return i
		default:
			return -1
		}
	}
	return -1
}

// pivotLists returns the text to put before some bytes. It gives each key without a list the name FromData for one, and makes
// a subquery the one member of its list.
func (t *Text) pivotLists() map[int]string {
	before := map[int]string{}
	for keyword := range t.Tokens {
		if !t.keyIn(keyword, "PIVOT", "PIVOT_WIDER") {
			continue
		}
		for at := t.pivotOn(keyword); t.keyIn(at, "ON", ","); {
			end := t.until(at+1, append([]string{",", "USING", "GROUP"}, endsPivot...)...)
			switch in, last := t.until(at+1, "IN"), t.Tokens[end-1].Span; {
			case in >= end && end > at+1:
				before[last.End] += ` IN "` + FromData + `" `
			case in < end && t.Key(in+1) == "(" && t.keyIn(in+2, "SELECT", "FROM", "WITH", "VALUES"):
				before[t.Tokens[in+1].Span.Start] += "("
				before[last.End] += ")"
			}
			at = end
		}
	}
	return before
}

var offsets = regexp.MustCompile(`"(?:query_location":|position":")\d{1,9}\b`)

// serialize gives the parser's tree of the text after a prefix, with the offsets of the text as it is written.
func (t *Text) serialize(prefix string) ([]byte, error) {
	before := t.pivotLists()
	if len(before) == 0 {
		return serialize(prefix + t.masked)
	}
	var shown []byte
	var written []int // the offset that each byte stands for
	for at, b := range []byte(prefix + t.masked + " ") {
		shown = append(append(shown, before[at-len(prefix)]...), b)
		for len(written) < len(shown) {
			written = append(written, at)
		}
	}
	tree, err := serialize(string(shown))
	return offsets.ReplaceAllFunc(tree, func(field []byte) []byte {
		name := strings.TrimRight(string(field), "0123456789")
		offset, _ := strconv.Atoi(string(field[len(name):]))
		return strconv.AppendInt([]byte(name), int64(written[min(offset, len(written)-1)]), 10)
	}), err
}

// Spelling returns an aggregate of a PIVOT as DuckDB writes it, which is how it names the columns.
func (t *Text) Spelling(e *Expr) (string, error) {
	first := t.First(e.Span)
	span := t.Between(first, min(t.Last(e.Span), t.until(first, "FOR")-1))
	db, err := parser()
	if err != nil {
		return "", fmt.Errorf("starting the SQL parser: %w", err)
	}
	var spelt string
	err = db.QueryRow("SELECT json_deserialize_sql(json_serialize_sql($1::VARCHAR))", "SELECT "+t.Of(span)).Scan(&spelt)
	if err != nil {
		return "", Errorf(span, "this aggregate needs a name; give it one with AS")
	}
	return strings.TrimPrefix(spelt, "SELECT "), nil
}
