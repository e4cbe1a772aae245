// Package syntax parses SQL with DuckDB's parser, and finds the stretch of text that each part came from.
//
// Read syntax.go first. DuckDB gives a tree with one offset for most nodes; tokens.go and spans.go widen those to
// spans, so that messages can point at the user's text and repairs can edit it.
package syntax

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	_ "github.com/duckdb/duckdb-go/v2" // the driver that holds the parser
	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Limits on one piece of SQL.
const (
	maxBytes = 1 << 20
	maxDepth = 200
)

// Error is a mistake at a place in the user's text.
type Error struct {
	Span plan.Span
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// At places an error, unless it is nil or has a place already.
func At(span plan.Span, err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return &Error{Span: span, Err: err}
}

// Errorf returns a placed error.
func Errorf(span plan.Span, format string, args ...any) error {
	return &Error{Span: span, Err: fmt.Errorf(format, args...)}
}

// Text is one string argument of a builder, split into tokens.
type Text struct {
	Source string
	Tokens []Token
	Now    time.Time // what now() stands for in it
	arg    int
	masked string // what the parser sees, with every byte where it is in Source
	prefix int    // the length of what Parse put before it
}

// Scan splits the arg-th string of a call into tokens.
func Scan(source string, arg int) (*Text, error) {
	t := &Text{Source: source, Now: time.Now(), arg: arg}
	switch {
	case len(source) > maxBytes:
		return nil, Errorf(t.Span(0, 0), "the text has %d bytes; the limit is %d", len(source), maxBytes)
	case !utf8.ValidString(source) || strings.Contains(source, "\x00"):
		return nil, Errorf(t.Span(0, 0), "the text holds a NUL or bytes that are not UTF-8; pass such a value as an argument")
	}
	return t, t.tokenize()
}

// Span returns the span between two byte offsets.
func (t *Text) Span(start, end int) plan.Span { return plan.Span{Arg: t.arg, Start: start, End: end} }

// Of returns the text of a span.
func (t *Text) Of(span plan.Span) string { return t.Source[span.Start:span.End] }

// Parse decodes DuckDB's tree of the one SELECT statement that prefix and the text make together.
func (t *Text) Parse(prefix string, tree any) error {
	whole := t.Span(0, len(t.Source))
	if len(t.Tokens) == 0 {
		return Errorf(whole, "the text is empty")
	}
	t.prefix = len(prefix)
	serialized, err := t.serialize(prefix)
	if err != nil {
		return At(whole, err)
	}
	var result struct {
		Message    string `json:"error_message"`
		Position   string
		Statements []struct{ Node json.RawMessage }
	}
	if err := json.Unmarshal(serialized, &result); err != nil {
		return Errorf(whole, "the text holds a number that is out of range")
	}
	switch {
	case strings.Contains(result.Message, "Max expression depth"):
		return At(whole, errTooDeep)
	case strings.Contains(result.Message, "Only SELECT statements"):
		return Errorf(t.Tokens[0].Span, "only SELECT is supported%s", t.insteadOfStatement())
	case result.Message != "":
		return t.syntaxError(result.Message, result.Position)
	case len(result.Statements) != 1:
		return Errorf(whole, "the text holds %d statements, where one is needed", len(result.Statements))
	}
	return json.Unmarshal(result.Statements[0].Node, tree)
}

var errTooDeep = fmt.Errorf("the expression is nested more than %d levels deep; split it with With", maxDepth)

// syntaxError places the parser's message, whose position counts characters.
func (t *Text) syntaxError(message, position string) error {
	characters, err := strconv.Atoi(position)
	if err != nil {
		return At(t.Span(0, len(t.Source)), unparsed(message))
	}
	masked := []rune(t.masked)
	offset := len(string(masked[:max(0, min(characters-t.prefix, len(masked)))]))
	token := t.Tokens[t.tokenAt(offset)]
	if token.Kind == Parameter {
		message = strings.Replace(message, "_", "$", 1)
	}
	return At(token.Span, unparsed(message))
}

var parser = sync.OnceValues(func() (*sql.DB, error) {
	return sql.Open("duckdb", "?threads=1&enable_external_access=false")
})

// trees remembers recent parses, since a frame is planned anew for each action and each repair.
var trees, _ = lru.New[string, []byte](2048) // fails only for a size below 1

// largestKept bounds the bytes of a statement and its tree that trees takes.
const largestKept = 128 << 10

func serialize(statement string) ([]byte, error) {
	if tree, ok := trees.Get(statement); ok {
		return tree, nil
	}
	db, err := parser()
	if err != nil {
		return nil, fmt.Errorf("starting the SQL parser: %w", err)
	}
	var tree []byte
	if err := db.QueryRow("SELECT json_serialize_sql($1::VARCHAR, skip_null := true)::VARCHAR", statement).Scan(&tree); err != nil {
		return nil, fmt.Errorf("parsing SQL: %w", err)
	}
	if len(statement)+len(tree) <= largestKept {
		trees.Add(statement, tree)
	}
	return tree, nil
}
