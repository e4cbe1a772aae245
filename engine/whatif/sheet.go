package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/frame/backend"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
)

// ReadScenarios defines the scenarios in a CSV file or an Excel sheet with the columns scenario, variable and value. A row with no
// scenario belongs to the one above it. They replace all that were read from that sheet before.
//
// A value may be typed as 1.1, 1,1 or 110%, and for a variable whose default is 1 as a change, such as +10%, also by a cell's format.
// If any row has a mistake, the error names it and nothing is defined.
//
// Other columns are passed over. A whole family comes before its variables.
func (p *Provenance) ReadScenarios(ctx context.Context, path string, opts ...engine.ReadOption) error {
	if err := p.readScenarios(ctx, path, opts); err != nil {
		return fmt.Errorf("ReadScenarios(%s): %w", lazy.GoString(disk.Redacted(path)), err)
	}
	return nil
}

func (p *Provenance) readScenarios(ctx context.Context, path string, opts []engine.ReadOption) error {
	if err := p.inner().Check(); err != nil {
		return err
	}
	defer progress.Step(ctx, "Reading the scenarios")()
	// A session of its own reads the sheet, since a cluster cannot read workbooks or tell the number of a row.
	local, err := engine.Open()
	if err != nil {
		return err
	}
	defer local.Close() //nolint:errcheck // it has only read
	reader := &sheetReader{Backend: (*lazy.Session)(local).Backend(), from: p.inner().Session().Backend().Disk()}
	defer func() { _ = os.RemoveAll(reader.scratch) }() // it is in the temporary folder
	session := lazy.NewSession(reader, scenario.MostRows)
	if _, _, err := (*lazy.Frame)((*engine.Session)(session).Read(path, opts...)).Result(ctx); err != nil {
		return cmp.Or(reader.failure, err)
	}
	sheet, err := reader.sheet(ctx)
	if err != nil {
		return err
	}
	scenarios, err := scenario.FromSheet(ctx, p.inner(), sheet)
	if err != nil {
		return err
	}
	return p.inner().Book().Put(scenarios...)
}

// sheetReader is an embedded engine that reads a file's cells as they were typed, from the disk of any engine.
type sheetReader struct {
	backend.Backend
	from    disk.Disk
	scratch string // has the copy of a cluster's file

	// These are of the last probe.
	name    string
	options source.ReadOptions
	file    *source.File
	failure error
}

// Probe implements backend.Backend.
func (r *sheetReader) Probe(ctx context.Context, path string, options source.ReadOptions) (*source.File, error) {
	r.options, options.AsTyped = options, true
	if file, sheet := source.CutSheet(path); sheet != "" && options.Sheet == "" {
		path, options.Sheet = file, sheet
	}
	if r.name, r.failure = r.from.Abs(path); r.failure != nil {
		return nil, r.failure
	}
	if _, here := r.from.(disk.Local); !here {
		path, r.failure = r.fetch(ctx, r.name)
	}
	if r.name += "#" + strings.ToLower(options.Sheet); r.failure == nil {
		r.file, r.failure = r.Backend.Probe(ctx, path, options)
	}
	return r.file, r.failure
}

func (r *sheetReader) fetch(ctx context.Context, path string) (copied string, err error) {
	content, err := r.from.ReadFile(ctx, path)
	if err != nil {
		return "", disk.Cause(err)
	}
	if r.scratch, err = os.MkdirTemp("", "wherefore-scenarios"); err != nil {
		return "", err
	}
	copied = filepath.Join(r.scratch, filepath.Base(path))
	return copied, os.WriteFile(copied, content, 0o600)
}

func (r *sheetReader) sheet(ctx context.Context) (s scenario.Sheet, err error) {
	if r.file.Format != source.CSV || len(r.file.Paths()) != 1 {
		return s, errors.New("scenarios are read from one CSV file or one sheet of a workbook")
	}
	s = scenario.Sheet{Path: r.name, DecimalMark: r.options.DecimalMark, Semicolons: r.file.Parts[0].CSV.Separator == ";"}
	s.Commas = r.file.Parts[0].CSV.Separator == "," && !strings.Contains(strings.ToLower(r.name), ".xls")
	if (r.options.Header == nil || *r.options.Header) && r.file.Parts[0].CSV.Skip > 0 {
		s.Header = lists.Map(r.file.Columns, func(c types.Field) string { return c.Name })
	}
	scan, _ := compose.Scan(r.file)
	err = r.Query(ctx, scan, scenario.MostRows+1, func(row []any) error {
		cells := lists.Map(row, func(value any) string { text, _ := value.(string); return strings.TrimSpace(text) })
		if slices.ContainsFunc(cells, func(text string) bool { return text != "" }) {
			s.Rows = append(s.Rows, cells)
		}
		return nil
	})
	if err == nil && len(s.Rows) > scenario.MostRows {
		err = fmt.Errorf("the sheet has more than %d rows; Set takes a frame of any size", scenario.MostRows)
	}
	if err != nil {
		return s, err
	}
	numbers, err := files.RowNumbers(ctx, r.file)
	if s.Place = func(row int) string { return fmt.Sprint("row ", numbers[row]) }; err != nil || len(numbers) != len(s.Rows) {
		s.Place = func(row int) string { return fmt.Sprintf("the row %.100q", strings.Join(s.Rows[row], ", ")) }
	}
	return s, nil
}
