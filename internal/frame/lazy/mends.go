package lazy

// This file makes the error of a call say what to write instead, in the language that the call is written in.

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// mended adds what it can to the error of the step's own call.
func (s *Step) mended(ctx context.Context, err error) error {
	if placed, ok := errors.AsType[*syntax.Error](err); ok && placed.Span.Arg < len(s.Texts) {
		err = syntax.Mended(s.Texts[placed.Span.Arg], err, func() []string { return s.columnNames(ctx) })
	}
	if placed, ok := errors.AsType[*syntax.Error](err); ok && s.Name == "SQL" && strings.HasPrefix(placed.Error(), "no table ") {
		if path := s.fileNamed(ctx, s.Texts[0][placed.Span.Start:placed.Span.End]); path != "" {
			return syntax.Errorf(placed.Span, "%s; for the file, write '%s'", strings.SplitN(placed.Error(), ";", 2)[0], path)
		}
	}
	if advice := wording.ForSQL(err.Error()); s.Name == "SQL" && advice != err.Error() {
		if placed, ok := errors.AsType[*syntax.Error](err); ok {
			return &syntax.Error{Span: placed.Span, Err: reworded{placed.Err, wording.ForSQL(placed.Error())}}
		}
		return reworded{err, advice}
	}
	return err
}

// fileNamed returns the path of a file in the working folder that has a table's name and an ending, or "".
func (s *Step) fileNamed(ctx context.Context, table string) string {
	endings := []string{".csv", ".parquet", ".json", ".jsonl", ".xlsx"}
	if !s.Session.Embedded() { // each try is slow there
		endings = endings[:1]
	}
	for _, ending := range endings {
		path := strings.Trim(table, `"'`) + ending
		if _, err := s.Session.Probe(ctx, path, source.ReadOptions{}); err == nil || strings.HasPrefix(err.Error(), path+", line ") {
			return path
		}
	}
	return ""
}

var (
	// unreadText matches an engine's words for text that is not of the type that it was cast to.
	unreadText = regexp.MustCompile(`^the query failed(?:: Conversion Error: (?:Could not convert string|invalid \w+ field format)| on Spark: cannot convert ")`)
	// sourceColumn matches the end of those that names a column of the generated SQL.
	sourceColumn = regexp.MustCompile(` when casting from source column \S+$`)
)

// failed is Wrap for an error in running the frame's plan. It places a failed cast of text at that cast, if the plan has only one.
func (f *Frame) failed(root plan.Node, err error) error {
	// A scalar subquery with several rows fails by a cast too.
	if err == nil || !unreadText.MatchString(err.Error()) || strings.Contains(err.Error(), "more than one row") {
		return f.Wrap(err)
	}
	message := sourceColumn.ReplaceAllString(err.Error(), "")
	var owner plan.Node
	var cast *plan.Expr
	for node := range plan.Throughout(root) {
		for _, e := range node.Exprs() {
			for part := range e.All() {
				if part.Op != plan.OpCast || part.Args[0].Type.Kind != types.KindText || part.Fails() != plan.OnSome {
					continue
				}
				if cast != nil && (node.Origin().Call != owner.Origin().Call || part.Args[0].Span != cast.Args[0].Span) {
					return f.Wrap(reworded{err, message})
				}
				owner, cast = node, part
			}
		}
	}
	if cast == nil || !cast.Args[0].Span.Known() {
		return f.Wrap(reworded{err, message})
	}
	advice := "TRY_CAST gives NULL for such text"
	if !cast.Span.Known() || cast.Span == cast.Args[0].Span { // the user wrote no cast
		advice = "this is text, so put the value beside it in single quotes, or use TRY_CAST"
	}
	return f.BlameExpr(owner, cast.Args[0], reworded{err, message + "; " + advice})
}

// reworded is an error with another message.
type reworded struct {
	error
	message string
}

func (r reworded) Error() string { return r.message }
func (r reworded) Unwrap() error { return r.error }

// columnNames lists the columns of the call's inputs. SQL that does not parse has none, so its tables are told by their words.
func (s *Step) columnNames(ctx context.Context) (names []string) {
	add := func(node plan.Node) {
		names = append(names, lists.Map(node.Columns(), func(c plan.Column) string { return c.Name })...)
	}
	for _, node := range s.Nodes {
		add(node)
	}
	text, err := syntax.Scan(s.Texts[0], 0)
	if s.Name != "SQL" || err != nil {
		return names
	}
	const mostTables = 20
	seen := map[string]bool{}
	for i, token := range text.Tokens {
		word, before := strings.ToLower(text.Unquoted(i)), text.Key(i-1)
		reads := before == "FROM" || before == "JOIN" || before == "(" && strings.HasPrefix(text.Key(i-2), "READ_")
		if seen[word] || !reads && before != "," || len(seen) == mostTables {
			continue
		}
		if path, isText := strings.CutPrefix(text.Unquoted(i), "'"); reads && (isText || token.Kind == syntax.QuotedName) {
			if file, err := s.Session.Probe(ctx, strings.TrimSuffix(path, "'"), source.ReadOptions{}); err == nil {
				seen[word] = true
				add(plan.NewScan(plan.Origin{}, file))
			}
		}
		for name, table := range s.Tables {
			if strings.ToLower(name) != word {
				continue
			}
			if node, err := table.PlanAsInput(ctx); err == nil {
				seen[word] = true
				add(node)
			}
		}
	}
	return names
}
