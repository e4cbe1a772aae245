package spark

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// worthSending reports whether Go rows are too many to write into each statement that reads them.
func worthSending(rows *source.Rows) bool {
	room := 2000
	var spend func(value any)
	spend = func(value any) {
		room -= 8
		switch v := value.(type) {
		case string:
			room -= len(v)
		case []byte:
			room -= len(v)
		case []any:
			for i := 0; i < len(v) && room >= 0; i++ {
				spend(v[i])
			}
		case map[string]any:
			for _, field := range v {
				spend(field)
			}
		}
	}
	for i := 0; i < len(rows.Values) && room >= 0; i++ {
		spend(rows.Values[i])
	}
	return room < 0
}

var lastView atomic.Int64

// sentRows holds Go rows on the server, each set for as long as a frame refers to it.
type sentRows struct {
	tables sync.Map // a *sentTable for each weak pointer to rows
}

// sentTable is the views that hold one set of rows, in order.
type sentTable struct {
	mu      sync.Mutex
	session *connect.Session
	views   []string
	rows    int // that the views hold
}

// table returns a table expression for the rows, and sends the session those that it lacks.
func (sent *sentRows) table(ctx context.Context, s *connect.Session, rows *source.Rows) (string, error) {
	key := weak.Make(rows)
	entry, known := sent.tables.LoadOrStore(key, &sentTable{})
	t := entry.(*sentTable)
	if !known {
		owner := weak.Make(sent)
		runtime.AddCleanup(rows, func(t *sentTable) {
			if sent := owner.Value(); sent != nil {
				sent.tables.Delete(key)
			}
			t.drop()
		}, t)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.session != s {
		t.session, t.views, t.rows = s, nil, 0
	}
	for t.rows < len(rows.Values) {
		relation, taken, err := connect.Rows(rows.Columns, rows.Values[t.rows:])
		if err != nil {
			return "", err
		}
		name := fmt.Sprint("go_rows_", lastView.Add(1))
		if err := s.View(ctx, name, func() (connect.Message, error) { return relation, nil }); err != nil {
			return "", err
		}
		t.views, t.rows = append(t.views, name), t.rows+taken
	}
	return "(SELECT * FROM " + strings.Join(t.views, " UNION ALL SELECT * FROM ") + ")", nil
}

func (t *sentTable) drop() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, view := range t.views {
		t.session.Drop(view)
	}
}
