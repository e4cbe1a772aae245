package syntax

// This file has the tree of PIVOT and UNPIVOT, and helps the parser with a PIVOT. DuckDB serialises none whose columns come from
// the data, and of a list of values it gives neither the expressions nor their places. So each key is shown to the parser with a
// name in place of its list, and the list is parsed apart.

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
	Enum    string `json:"pivot_enum"` // FromData where no list is written, and empty where one is
}

// PivotEntry is one member of a list. That of an UNPIVOT may have the names of columns in place of an expression.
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

// pivotKeys returns the first and last token of the keys of a PIVOT. The first is past the last if there are none.
func (t *Text) pivotKeys(keyword int) (first, last int) {
	lead := t.pivotOn(keyword)
	if open := t.suffix(keyword); open >= 0 {
		lead = t.until(open+1, "FOR")
	} else if lead < 0 {
		return 1, 0
	}
	return lead + 1, t.until(lead+1, append([]string{"USING", "GROUP"}, endsPivot...)...) - 1
}

// maxPivots bounds the PIVOTs of a text, and their keys. Each costs a pass over the text.
const maxPivots = 100

var errManyPivots = fmt.Errorf("a text can have at most %d PIVOTs, or keys of them", maxPivots)

// withoutLists returns the text with the lists of each PIVOT blanked out, and the names to put before some of its bytes. A list's
// name is FromData and the index of its bracket.
func (t *Text) withoutLists() (string, map[int]string, error) {
	var masked []byte
	before, pivots := map[int]string{}, 0
	for keyword, token := range t.Tokens {
		if !t.keyIn(keyword, "PIVOT", "PIVOT_WIDER") {
			continue
		}
		if pivots++; pivots > maxPivots {
			return "", nil, errManyPivots
		}
		if masked == nil {
			masked = []byte(t.masked)
		}
		first, last := t.pivotKeys(keyword)
		if masked[token.Span.Start] != t.Source[token.Span.Start] { // the parser is not shown this part
			continue
		}
		listed := false
		for i := first; i <= last; i = t.Tokens[i].Pair + 1 {
			if t.Key(i-1) == "IN" && t.Key(i) == "(" {
				list := t.Between(i, t.Tokens[i].Pair)
				copy(masked[list.Start:], strings.Repeat(" ", list.End-list.Start))
				before[list.Start] = ` "` + FromData + strconv.Itoa(i) + `" `
			}
			end := t.Tokens[i].Pair
			switch listed = listed || t.Key(i) == "IN"; {
			case t.Key(i) == ",":
				listed = false
			case !listed && (end == last || t.Key(end+1) == ","):
				before[t.Tokens[end].Span.End] = ` IN "` + FromData + `" `
			}
		}
	}
	if len(before) > maxPivots {
		return "", nil, errManyPivots
	}
	return string(masked), before, nil
}

// parseLists gives the keys of a PIVOT the lists that were kept from the parser. A subquery becomes the one member of its list.
func (t *Text) parseLists(p *Pivot) error {
	for i, key := range p.On {
		open, err := strconv.Atoi(strings.TrimPrefix(key.Enum, FromData))
		if err != nil || !strings.HasPrefix(key.Enum, FromData) || t.Key(open) != "(" || t.Tokens[open].Pair <= open ||
			t.Tokens[open].Span.Start < len("SELECT") {
			continue
		}
		list := t.Between(open, t.Tokens[open].Pair)
		if !t.keyIn(open+1, "SELECT", "FROM", "WITH", "VALUES") {
			list.Start, list.End = list.Start+1, list.End-1
		}
		alone := *t
		alone.masked = "SELECT" + strings.Repeat(" ", list.Start-len("SELECT")) + t.masked[list.Start:list.End] + strings.Repeat(" ", len(t.masked)-list.End)
		var tree struct {
			Items []*Expr `json:"select_list"`
		}
		if err := alone.Parse(strings.Repeat(" ", t.prefix), &tree); err != nil {
			return err
		}
		p.On[i].Enum = ""
		for _, item := range tree.Items {
			p.On[i].Entries = append(p.On[i].Entries, PivotEntry{Expr: item, Alias: item.Alias})
		}
	}
	return nil
}

var offsets = regexp.MustCompile(`"(?:query_location":|position":")\d{1,9}\b`)

// serialize gives the parser's tree of the text after a prefix, with the offsets of the text as it is written.
func (t *Text) serialize(prefix string) ([]byte, error) {
	masked, before, err := t.withoutLists()
	if err != nil {
		return nil, err
	}
	if len(before) == 0 {
		return serialize(prefix + t.masked)
	}
	var shown []byte
	var written []int // the offset that each byte stands for
	for at, b := range []byte(prefix + masked + " ") {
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
