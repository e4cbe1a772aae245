package storage

import (
	"context"
	"fmt"
	"net/url"
	"regexp"
	"runtime"
	"sync/atomic"
	"weak"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/sparksql"
)

var lastView atomic.Int64

func newViewName() string { return fmt.Sprint("files_", lastView.Add(1)) }

// fileViews is a view for each part of a source.File. Spark lists a view's files once, when it is defined, so each
// version of the files has views of its own.
type fileViews struct {
	names   []string
	session atomic.Pointer[connect.Session] // the latest to have them
}

// Table returns a table expression for the rows of f, and defines in the session the views that it reads. The rows come
// in file order if that is asked for, which for several Parquet files costs a sort.
func (st *Storage) Table(ctx context.Context, s *connect.Session, f *source.File, ordered bool) (string, error) {
	if err := equip(ctx, s); err != nil {
		return "", err
	}
	views := st.viewsOf(f)
	views.session.Store(s)
	for i, part := range f.Parts {
		err := s.View(ctx, views.names[i], func() (connect.Message, error) {
			if f.Format == source.Parquet {
				return parquetRelation(part), nil
			}
			return st.rows(f, part).relation(sparksql.PartColumns(f.Format, part)), nil
		})
		if err != nil {
			return "", Explain(err)
		}
	}
	return sparksql.Scan(f, views.names, ordered)
}

func (st *Storage) viewsOf(f *source.File) *fileViews {
	views, key, all := &fileViews{}, weak.Make(f), st.views
	for range f.Parts {
		views.names = append(views.names, newViewName())
	}
	if earlier, known := all.LoadOrStore(key, views); known {
		return earlier.(*fileViews)
	}
	runtime.AddCleanup(f, func(views *fileViews) {
		all.Delete(key)
		for _, name := range views.names {
			views.session.Load().Drop(name)
		}
	}, views)
	return views
}

// rows asks for the rows of a CSV or JSON part.
func (st *Storage) rows(f *source.File, part source.Part) request {
	r := st.reading(taskRows, f.Format, part, f.Sizes)
	for i, s := range part.Columns {
		column := storedShape(s)
		if s.Form == source.InPath {
			column.Folder = new(len(r.Files[0].Folders))
			r.addFolders(s.Key)
		} else {
			column.Cell, r.Width = &i, i+1
		}
		if s.Name != "" {
			r.Columns = append(r.Columns, column)
		}
	}
	return r
}

// addFolders gives each file the text of a column that folders stand for, which is empty where it has no such folder.
func (r *request) addFolders(key string) {
	pattern := regexp.MustCompile(gen.FolderPattern(key))
	for i, f := range r.Files {
		var text string
		if m := pattern.FindStringSubmatch(f.Path); m != nil {
			text, _ = url.PathUnescape(m[1]) // the probe has refused a bad escape
		}
		r.Files[i].Folders = append(f.Folders, text)
	}
}
