package spark

// This file finds the tables of Spark's catalog. catalog_types.go types their columns.

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var _ backend.Catalog = (*Backend)(nil)

// Attach implements backend.Catalog.
func (*Backend) Attach(context.Context, string, string) error {
	return errors.New("a cluster reads the tables of its own catalog, which Table names without Attach; attach other databases to a session from engine.Open")
}

// look is what one action has learnt of the catalog.
type look struct {
	sync.Mutex
	answers map[string][][]any // by the statement
	tables  map[source.Name]*source.Attached
}

// looking calls a function with the look of the context's action.
func (b *Backend) looking(ctx context.Context, do func(*look, *connect.Session) error) error {
	ctx, action, end := backend.Begin(ctx)
	defer end()
	l := backend.Held(action, b, func(*look) {})
	l.Lock()
	defer l.Unlock()
	if l.answers == nil {
		l.answers, l.tables = map[string][][]any{}, map[source.Name]*source.Attached{}
	}
	return b.client.Do(ctx, func(s *connect.Session) error { return do(l, s) })
}

// absent matches Spark's names for the conditions under which a schema is not there.
var absent = regexp.MustCompile(`NOT_FOUND|SINGLE_PART_NAMESPACE|NESTED_DATABASE|_LEGACY_ERROR_TEMP_1126`)

// ask runs a statement once in an action. A schema that is not there has no rows.
func (l *look) ask(ctx context.Context, s *connect.Session, statement string, columns ...*types.Type) ([][]any, error) {
	rows, asked := l.answers[statement]
	if asked {
		return rows, nil
	}
	err := s.Query(ctx, connect.SQL(statement), columns, func(row []any) error {
		rows = append(rows, row)
		return nil
	})
	failure, ok := errors.AsType[*connect.Failure](err)
	if noSchema := ok && strings.HasPrefix(statement, "SHOW") && absent.MatchString(failure.Class); err != nil && !noSchema {
		return nil, err
	}
	l.answers[statement] = rows
	return rows, nil
}

// current returns the session's catalog and schema.
func (l *look) current(ctx context.Context, s *connect.Session) (source.Name, error) {
	rows, err := l.ask(ctx, s, "SELECT current_catalog(), current_schema()", types.Text, types.Text)
	if err != nil {
		return source.Name{}, err
	}
	return source.Name{Database: fmt.Sprint(rows[0][0]), Schema: fmt.Sprint(rows[0][1])}, nil
}

// in lists the tables of a schema, without the session's own views.
func (l *look) in(ctx context.Context, s *connect.Session, catalog, schema string) (names []source.Name, err error) {
	rows, err := l.ask(ctx, s, "SHOW TABLES IN "+sparksql.TableName(catalog, schema), types.Text, types.Text, types.Bool)
	for _, row := range rows {
		if row[0] != "" {
			names = append(names, source.Name{Database: catalog, Schema: fmt.Sprint(row[0]), Table: fmt.Sprint(row[1])})
		}
	}
	return names, err
}

// mostSchemas bounds the schemas that are searched for a name that has none, since each takes a request.
const mostSchemas = 50

// all lists the tables of the session's catalog, or only those of its schema if there are too many others.
func (l *look) all(ctx context.Context, s *connect.Session, at source.Name) (names []source.Name, err error) {
	schemas, err := l.ask(ctx, s, "SHOW SCHEMAS", types.Text)
	if len(schemas) > mostSchemas {
		schemas = [][]any{{at.Schema}}
	}
	for _, schema := range schemas {
		more, _ := l.in(ctx, s, at.Database, strings.Trim(fmt.Sprint(schema[0]), "`")) // the user may not be let into each
		names = append(names, more...)
	}
	return names, errors.Join(err, ctx.Err())
}

// Names implements backend.Catalog. A look at any table is costly, since it takes several requests and a job.
func (b *Backend) Names(ctx context.Context) (listed []source.Listed) {
	_ = b.looking(ctx, func(l *look, s *connect.Session) error {
		at, err := l.current(ctx, s)
		if err != nil {
			return err
		}
		names, err := l.all(ctx, s, at)
		listed = lists.Map(names, func(name source.Name) source.Listed { return source.Listed{Name: name, Costly: true} })
		return err
	})
	return listed
}

// Knows implements backend.Catalog, for the tables that have been read.
func (b *Backend) Knows(parts []string) bool {
	for name := range b.described.Range {
		if len(parts) <= 3 && slices.EqualFunc(name.(source.Name).Parts()[3-len(parts):], parts, strings.EqualFold) {
			return true
		}
	}
	return false
}

// Find implements backend.Catalog. As in Spark, a name that leaves out the catalog or the schema is first of the session's own.
func (b *Backend) Find(ctx context.Context, parts []string) (table *source.Attached, err error) {
	if len(parts) > 3 || slices.Contains(parts, "") {
		return nil, nil
	}
	others := func(name source.Name) bool { return !strings.EqualFold(name.Table, parts[len(parts)-1]) }
	err = b.looking(ctx, func(l *look, s *connect.Session) error {
		at, err := l.current(ctx, s)
		if err != nil {
			return err
		}
		whole := append(at.Parts()[:3-len(parts)], parts...)
		found, err := l.in(ctx, s, whole[0], whole[1])
		if found = slices.DeleteFunc(found, others); err == nil && len(found) == 0 && len(parts) == 1 {
			found, err = l.all(ctx, s, at)
			found = slices.DeleteFunc(found, others)
		}
		if len(found) > 1 {
			return fmt.Errorf("%q could be the table %s or %s; write it as one of those", strings.Join(parts, "."), quote.Path(found[0].Parts()...), quote.Path(found[1].Parts()...))
		}
		if err != nil || len(found) == 0 {
			return err
		}
		if table = l.tables[found[0]]; table == nil {
			if table, err = l.describe(ctx, s, found[0]); err != nil {
				return err
			}
			if last, ok := b.described.Load(found[0]); ok && reflect.DeepEqual(last, table) {
				table = last.(*source.Attached)
			}
			l.tables[found[0]] = table
			b.described.Store(found[0], table)
		}
		return nil
	})
	return table, err
}

var estimate = regexp.MustCompile(`sizeInBytes=([\d.]+) ([KMGTPE]?)i?B`)

// describe takes the names of a table's files for its version, since Spark gives each file that it writes a new one.
func (l *look) describe(ctx context.Context, s *connect.Session, name source.Name) (*source.Attached, error) {
	spelt := sparksql.TableName(name.Parts()...)
	// The session would otherwise go on reading the files that it first saw.
	if _, err := s.Command(ctx, connect.Message{"sql_command": connect.Message{"input": connect.SQL("REFRESH TABLE " + spelt)}}); err != nil {
		return nil, err
	}
	schema, err := s.Analyze(ctx, "schema", connect.SQL("SELECT * FROM "+spelt))
	if err != nil {
		return nil, err
	}
	files, err := s.Analyze(ctx, "input_files", connect.SQL("SELECT * FROM "+spelt))
	if err != nil {
		return nil, err
	}
	explained, err := l.ask(ctx, s, "EXPLAIN COST SELECT * FROM "+spelt, types.Text)
	if err != nil {
		return nil, err
	}
	table, steps := described(name, schema), fmt.Sprint(explained[0][0])
	if len(table.Columns) == 0 {
		return nil, fmt.Errorf("%s has no columns", strings.Join(name.Parts(), "."))
	}
	paths, _ := files["files"].([]any)
	table.Version = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, slices.Sorted(slices.Values(lists.Map(paths, func(path any) string { return fmt.Sprint(path) }))))))
	table.Shuffled = strings.Contains(steps, "Exchange ") && !strings.Contains(steps, "Plan ==\nSort ")
	if size := estimate.FindStringSubmatch(steps); size != nil {
		bytes, _ := strconv.ParseFloat(size[1], 64)
		table.Bytes = int64(min(bytes*math.Pow(1024, float64(strings.Index(" KMGTPE", size[2]))), 1<<50))
	}
	return table, nil
}

// Unchanged implements backend.Catalog.
func (b *Backend) Unchanged(ctx context.Context, earlier *source.Attached) (bool, error) {
	now, err := b.Find(ctx, earlier.Name.Parts())
	return now != nil && now.Version == earlier.Version && reflect.DeepEqual(now.Columns, earlier.Columns), err
}
