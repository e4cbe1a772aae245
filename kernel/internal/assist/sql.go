package assist

// This file completes in a whole query. The planner says which columns are in scope: it is given the FROM clause around
// the cursor, so CTEs, derived tables and unnest need no rules here.

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

var (
	setOperators = []string{"UNION", "EXCEPT", "INTERSECT", ";"}
	afterFrom    = []string{"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "FETCH", "QUALIFY", "SELECT"}
	joinWords    = []string{"INNER", "LEFT", "RIGHT", "FULL", "OUTER", "CROSS", "SEMI", "ANTI", "NATURAL"}
)

// pathOfFile matches SQL that ends within the path of a file to read.
var pathOfFile = regexp.MustCompile(`(?i)\b(?:(?:FROM|JOIN)\s+|read_\w+\(\s*)'([^'\n]*)$`)

// query is SQL in which one token stands for the path at the cursor.
type query struct {
	*syntax.Text
	cursor int // the index of that token
}

func (r *request) completeSQL(t text, tables engine.Tables) Completion {
	if path := pathOfFile.FindStringSubmatch(t.before()); path != nil {
		start, matches := completeFile(path[1])
		return t.offer(t.cursor-len(path[1])+start, matches)
	}
	p := pathAtEnd(t.before())
	if p.naming {
		return Completion{}
	}
	_, end := wordAt(t.value, t.cursor)
	head := t.value[:p.first] + " " + placeholder
	scanned, err := syntax.Scan(head+" "+t.value[end:], 0)
	if err != nil {
		if scanned, err = syntax.Scan(head, 0); err != nil {
			return Completion{}
		}
	}
	q := query{scanned, slices.IndexFunc(scanned.Tokens, func(token syntax.Token) bool { return token.Span.Start > p.first })}
	if q.cursor < 0 {
		return Completion{}
	}
	var attached []Match
	if q.wantsTable() {
		attached = r.attachedTables(r.sessionOf("", nil), p)
	}
	if attached != nil || p.steps == nil && q.wantsTable() {
		var matches []Match
		for _, name := range append(q.commonTables(), slices.Sorted(maps.Keys(tables))...) {
			if p.steps == nil && hasPrefixFold(name, p.prefix) {
				matches = add(matches, Match{spell(name), "module", "table"})
			}
		}
		for _, m := range attached {
			matches = add(matches, m)
		}
		return t.offer(p.last, matches)
	}
	return t.offer(completeColumn(t.before(), r.columnsAround(q, tables), expression))
}

// columnsAround returns the columns of the SELECT around the cursor and of those around that. If the planner cannot
// say, it returns those of the tables that the query mentions.
func (r *request) columnsAround(q query, tables engine.Tables) (columns []plan.Column) {
	for at := q.cursor; at >= 0; at = q.Tokens[at].Inside {
		if from := q.from(at); from != "" {
			inner := slices.Clone(columns)
			all := q.with() + " SELECT * FROM " + from
			for _, c := range r.columns(r.sessionOf(all, tables).SQL(all, tables)) {
				c.Hidden = c.Hidden || slices.ContainsFunc(inner, func(own plan.Column) bool { return strings.EqualFold(own.Name, c.Name) })
				columns = append(columns, c)
			}
		}
	}
	if columns != nil {
		return columns
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		for i, token := range q.Tokens {
			if token.Kind <= syntax.QuotedName && strings.EqualFold(q.Unquoted(i), name) {
				columns = append(columns, r.columns(tables[name].As(engine.Name(name)))...)
				break
			}
		}
	}
	return columns
}

// siblings returns the tokens of the SELECT that holds a token, without those in deeper brackets.
func (q query) siblings(at int) (list []int) {
	for i, token := range q.Tokens {
		switch {
		case token.Inside != q.Tokens[at].Inside:
		case !slices.Contains(setOperators, token.Key):
			list = append(list, i)
		case i < at:
			list = nil
		default:
			return list
		}
	}
	return list
}

// fromClause returns the tokens after the FROM of the SELECT that holds a token.
func (q query) fromClause(at int) []int {
	list := q.siblings(at)
	start := slices.IndexFunc(list, func(i int) bool { return q.Key(i) == "FROM" && q.Key(i-1) != "DISTINCT" })
	if start < 0 || start > 0 && !slices.ContainsFunc(list, func(i int) bool { return q.Key(i) == "SELECT" }) {
		return nil // there is none, or it belongs to a function such as extract
	}
	list = list[start+1:]
	if end := slices.IndexFunc(list, func(i int) bool { return slices.Contains(afterFrom, q.Key(i)) }); end >= 0 {
		return list[:end]
	}
	return list
}

func (q query) wantsTable() bool {
	return slices.Contains(q.fromClause(q.cursor), q.cursor) && q.Key(q.cursor-2) != "DISTINCT" &&
		slices.Contains([]string{"FROM", "JOIN", ","}, q.Key(q.cursor-1))
}

// from returns as much of a FROM clause as a token can refer to, or nothing.
func (q query) from(at int) string {
	list, suffix := q.fromClause(at), ""
	if here := slices.Index(list, at); here >= 0 {
		for here > 0 && !slices.Contains([]string{"ON", "USING", "JOIN", ","}, q.Key(list[here])) {
			here--
		}
		if key := q.Key(list[here]); key == "ON" || key == "USING" {
			suffix = " ON true"
		}
		for list = list[:here]; len(list) > 0 && slices.Contains(joinWords, q.Key(list[len(list)-1])); {
			list = list[:len(list)-1]
		}
	}
	if len(list) == 0 {
		return ""
	}
	return q.Of(q.Between(list[0], list[len(list)-1])) + suffix
}

// with returns the statement's WITH clause, as far as it is finished before the cursor.
func (q query) with() string {
	end := -1
	for _, i := range q.siblings(0) {
		if q.Key(0) != "WITH" || i >= q.cursor || q.Key(i) == "SELECT" || q.Key(i) == "FROM" {
			break
		}
		if q.Key(i) == ")" && q.Key(i+1) != "AS" {
			end = i
		}
	}
	if end < 0 {
		return ""
	}
	return q.Of(q.Between(0, end))
}

// commonTables returns the names that the WITH clause gives.
func (q query) commonTables() (names []string) {
	end := len(q.with())
	for _, i := range q.siblings(0) {
		if q.Tokens[i].Span.Start-q.Tokens[0].Span.Start < end && (q.Key(i-1) == "WITH" || q.Key(i-1) == ",") {
			names = append(names, q.Unquoted(i))
		}
	}
	return names
}
