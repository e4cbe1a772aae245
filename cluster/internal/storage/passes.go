package storage

// This file makes the passes of a probe over a table that stays on the cluster.

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

func typesOf(columns []types.Field) []*types.Type {
	all := make([]*types.Type, len(columns))
	for i, c := range columns {
		all[i] = c.Type
	}
	return all
}

func declare(columns []types.Field) string {
	spelt := make([]string, len(columns))
	for i, c := range columns {
		spelt[i] = sparksql.Name(c.Name) + " " + sparksql.Type(c.Type)
	}
	return strings.Join(spelt, ", ")
}

// each passes on the rows that a request gives: all of them, or the first few if most is positive.
func (st *Storage) each(ctx context.Context, r request, columns []types.Field, most int, yield func(row []any) error) error {
	if most > 0 {
		r.PieceBytes = math.MaxInt64 / 4 // only within one task are the first rows found without reading on
	}
	relation := r.relation(declare(columns))
	if most > 0 {
		relation = connect.Message{"limit": connect.Message{"input": relation, "limit": most}}
	}
	return st.do(ctx, func(s *connect.Session) error { return s.Query(ctx, relation, typesOf(columns), yield) })
}

// endsAtOnce bounds the ends that the driver holds at a time.
const endsAtOnce = 256

// Ends visits both ends of each file.
func (st *Storage) Ends(ctx context.Context, paths []string, sizes map[string]int64, visit func(files.Ends) error) error {
	columns := []types.Field{
		{Name: "path", Type: types.Text}, {Name: "compression", Type: types.Text}, {Name: "head", Type: types.Bytes}, {Name: "tail", Type: types.Bytes},
	}
	for some := range slices.Chunk(paths, endsAtOnce) {
		r := st.reading(taskEnds, source.CSV, source.Part{Paths: some}, sizes)
		r.TailBytes = files.TailBytes
		err := st.each(ctx, r, columns, 0, func(row []any) error {
			return visit(files.Ends{Path: row[0].(string), Compression: source.Compression(row[1].(string)), Head: row[2].([]byte), Tail: row[3].([]byte)})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Skeletons visits records that have the structures of a part's.
func (st *Storage) Skeletons(ctx context.Context, part source.Part, sizes map[string]int64, first int, visit func(string) error) error {
	r := st.reading(taskSkeletons, source.JSON, part, sizes)
	r.First = first
	return st.each(ctx, r, []types.Field{{Name: "record", Type: types.Text}}, first, func(row []any) error { return visit(row[0].(string)) })
}

// Locate finds the first of the values that is this one.
func (st *Storage) Locate(ctx context.Context, v files.Values, sizes map[string]int64, value string) (path string, line int, err error) {
	r := st.values(taskLocate, v, sizes)
	r.Find = value
	err = st.each(ctx, r, []types.Field{{Name: "path", Type: types.Text}, {Name: "line", Type: types.Int}}, 1, func(row []any) error {
		path, line = row[0].(string), int(row[1].(int64))
		return nil
	})
	return path, line, err
}

func (st *Storage) values(task string, v files.Values, sizes map[string]int64) request {
	r := st.reading(task, v.Format, v.Part, sizes)
	r.Width, r.Bare = v.Width, v.Bare
	for _, apart := range v.Apart {
		r.LeftOut = append(r.LeftOut, leftOut{apart.Layout.BlankRows, apart.Layout.LeftOut, &apart.Index})
	}
	if v.Format == source.CSV {
		for _, place := range v.Places {
			column := bareShape("", types.Text)
			column.Cell, column.Place = &place.Cell, &place.Index
			r.Columns = append(r.Columns, column)
		}
		return r
	}
	record := storedShape(source.Stored{Type: types.Text, Members: v.Part.Columns})
	for _, place := range v.Places {
		at := record
		for _, step := range place.Steps {
			member := len(at.Members) - 1 // that of a list, or the values of a map
			if step.Kind == types.KindStruct {
				member = slices.IndexFunc(at.Members, func(field *shape) bool { return field.Name == step.Name })
			}
			at = at.Members[member]
		}
		at.Place = &place.Index
	}
	r.Columns = record.Members
	return r
}

// texts is the table that a probe's query reads.
var texts = &source.Kept{Columns: []types.Field{{Name: "i", Type: types.Int}, {Name: "v", Type: types.Text}, {Name: "t", Type: types.Text}}}

// Query runs a probe's query as it would a user's, so that it means on Spark what it means on DuckDB.
func (st *Storage) Query(ctx context.Context, values []files.Values, sizes map[string]int64, query string, yield func([]any) error) error {
	planning := lazy.NewSession(struct{ backend.Backend }{}, 1) // which is never asked to run anything
	input := lazy.New(planning, site.Mark{}, lazy.Call{Build: func(context.Context, *lazy.Step) (plan.Node, error) {
		return plan.NewScan(plan.Origin{}, texts), nil
	}})
	root, columns, err := lazy.New(planning, site.Mark{}, lazy.Call{
		Name: "SQL", Texts: []string{query}, Inputs: []*lazy.Frame{input}, Build: planner.FindTables(query, []string{"texts"}).Plan,
	}).Result(ctx)
	if err != nil {
		return err
	}
	views := make([]string, len(values))
	for i := range views {
		views[i] = newViewName()
	}
	table := "(SELECT * FROM " + strings.Join(views, " UNION ALL SELECT * FROM ") + ")"
	statement, err := sparksql.Select(root, map[source.Source]string{texts: table}, "")
	if err != nil {
		return err
	}
	return st.do(ctx, func(s *connect.Session) error {
		for i, view := range views {
			defer s.Drop(view)
			err := s.View(ctx, view, func() (connect.Message, error) {
				return st.values(taskValues, values[i], sizes).relation(declare(texts.Columns)), nil
			})
			if err != nil {
				return err
			}
		}
		// Spark would make one method of the whole classification, too long for Java to compile. The setting changes no
		// result, so other queries may run meanwhile.
		restore, err := s.Set(ctx, "spark.sql.codegen.hugeMethodLimit", "8000")
		if err != nil {
			return err
		}
		defer restore()
		return s.Query(ctx, connect.SQL(statement), typesOf(columns), yield)
	})
}
