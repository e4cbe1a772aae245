package display

import (
	"context"
	"fmt"

	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// previewRows is the most rows that a table shows.
const previewRows = 20

func frame(ctx context.Context, q *engine.Frame) (bundle, error) {
	preview, more, err := (*lazy.Frame)(q).Preview(ctx, previewRows)
	if err != nil {
		return nil, err
	}
	size := wording.Counted(len(preview.Rows), "row")
	if more {
		size = fmt.Sprintf("The first %d rows; there are more", previewRows)
	}
	return tabled(table.Table{Columns: table.Of(preview.Columns), Rows: preview.Rows, Notes: append([]string{size}, preview.Notes...)})
}

func tabled(t table.Table) (bundle, error) {
	return markup.Fit(func(room markup.Room) (bundle, error) { return t.Bundle(room), nil })
}
