package sqlaudit

// This file reads a file of SQL: its statements, and the query that each holds.

import (
	"errors"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
)

// script is a file of SQL.
type script struct {
	path string
	*syntax.Text
}

// readScript decodes a file and splits it into tokens, as what asSQL makes of it if that is set. After an error that has a place, the script has the tokens before that.
func readScript(path string, asSQL func(string) string) (script, error) {
	s := script{path, &syntax.Text{}}
	data, err := os.ReadFile(path)
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return s, failure.Err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err != nil {
		return s, err
	}
	if s.Source = string(data); !strings.Contains(s.Source, "\n") {
		s.Source = strings.ReplaceAll(s.Source, "\r", "\n")
	}
	for at, r := range s.Source {
		if _, size := utf8.DecodeRuneInString(s.Source[at:]); r == 0 || r == utf8.RuneError && size == 1 {
			return s, syntax.Errorf(s.Span(at, at), "the file is not UTF-8, nor UTF-16 with a byte order mark; save it as UTF-8")
		}
	}
	if asSQL != nil {
		s.Source = asSQL(s.Source)
	}
	s.Text, err = syntax.Scan(s.Source, 0)
	return s, err
}

// place gives the line and the column of a byte offset. A column counts characters, of which a tab is one.
func (s script) place(offset int) Place { return placeIn(s.path, s.Source, offset) }

func placeIn(path, text string, offset int) Place {
	before := text[:min(offset, len(text))]
	return Place{path, strings.Count(before, "\n") + 1, utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:]) + 1}
}

// statement is the tokens from first up to end.
type statement struct{ first, end int }

// statements splits the script at its semicolons. Unless it is whole, what follows the last of them is left out.
func (s script) statements(whole bool) (all []statement) {
	first := 0
	for i := range len(s.Tokens) + 1 {
		if s.Key(i) == ";" || i == len(s.Tokens) && whole {
			if i > first {
				all = append(all, statement{first, i})
			}
			first = i + 1
		}
	}
	return all
}

// start gives the place of a statement.
func (s script) start(of statement) Place { return s.place(s.Tokens[of.first].Span.Start) }

// padded gives a statement's text after as much blank space as stands before it in the file, so that lines and columns are the file's.
func (s script) padded(of statement) string {
	at := s.start(of)
	return strings.Repeat("\n", at.Line-1) + strings.Repeat(" ", at.Column-1) + s.Of(s.Between(of.first, of.end-1))
}

// chores are the first words of statements that hold no query and put no rows in a table.
var chores = strings.Fields("BEGIN START COMMIT END DROP SET RESET PRAGMA USE INSTALL LOAD GRANT REVOKE COMMENT ANALYZE VACUUM CHECKPOINT")

// held is the query in a statement.
type held struct {
	statement
	name    string // of the view or the table that it defines, if any
	columns string // the names that this gives its columns, in brackets, if any
}

// query finds the query of CREATE VIEW, CREATE TABLE AS, INSERT or COPY. Any other statement is taken for a query itself.
func (s script) query(of statement) held {
	at := of.first
	take := func(keys ...string) bool {
		for i, key := range keys {
			if s.Key(at+i) != key {
				return false
			}
		}
		at += len(keys)
		return true
	}
	name := func() string {
		var parts []string
		for more := true; more && at < of.end; more = take(".") {
			parts, at = append(parts, s.Unquoted(at)), at+1
		}
		return strings.Join(parts, ".")
	}
	columns := func() string {
		if s.Key(at) != "(" || s.Tokens[at].Pair >= of.end || slices.Contains([]string{"SELECT", "WITH", "FROM", "("}, s.Key(at+1)) {
			return ""
		}
		list := s.Of(s.Between(at, s.Tokens[at].Pair))
		at = s.Tokens[at].Pair + 1
		return list
	}
	switch {
	case take("CREATE"):
		take("OR", "REPLACE")
		_ = take("TEMP") || take("TEMPORARY") || take("MATERIALIZED")
		if take("VIEW") || take("TABLE") {
			take("IF", "NOT", "EXISTS")
			if name, columns := name(), columns(); take("AS") && at < of.end {
				return held{statement{at, of.end}, name, columns}
			}
		}
	case take("INSERT", "INTO"):
		name()
		columns()
		if take("BY", "NAME"); at < of.end {
			return held{statement: statement{at, of.end}}
		}
	case take("COPY", "(") && s.Tokens[at-1].Pair > at && s.Tokens[at-1].Pair < of.end:
		return held{statement: statement{at, s.Tokens[at-1].Pair}}
	}
	return held{statement: of}
}
