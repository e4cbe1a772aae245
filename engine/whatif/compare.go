package whatif

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/explore"
	"github.com/wherefore-kernel/wherefore/internal/whatif/figure"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/scenario"
)

// Comparison is the baseline beside some named scenarios. It displays as a table and a chart.
type Comparison explore.Compared

func (c *Comparison) inner() (*explore.Comparison, error) { return (*explore.Compared)(c).Comparison() }

// Compare evaluates named scenarios, or all of them if it is given no names. Their rows are paired as in [Outcome.Changes].
//
// For a scenario named Cut, the frame's column `row (Cut)` says `added`, `removed`, or `absent` for a row that only other
// scenarios have. A change is NULL unless both sides have a number. A percentage is of the baseline's size, and is NULL for a
// change from 0.
func (p *Provenance) Compare(ctx context.Context, names ...string) (*Comparison, error) {
	if err := p.inner().Check(); err != nil {
		return nil, err
	}
	defer progress.Step(ctx, "Comparing the scenarios")()
	scenarios, err := lists.TryMap(names, p.inner().Book().Find)
	if len(names) == 0 {
		if scenarios = p.inner().Book().All(); len(scenarios) == 0 {
			err = provenance.ErrNoneNamed
		}
	}
	var c *explore.Comparison
	if err == nil {
		c, err = explore.Compare(ctx, p.inner(), scenarios)
	}
	if err != nil {
		return nil, fmt.Errorf("Compare: %w", err)
	}
	return (*Comparison)(explore.Hide(c)), nil
}

// Frame has a row for each row of the baseline or of any scenario. The columns that do not vary come first. Another, such as Profit, gives
// "Profit (baseline)", and for a scenario Rise "Profit (Rise)", "Profit change (Rise)" and "Profit % (Rise)". Last, "row (Rise)" says
// "added", "removed", "absent" for a row that only other scenarios have, or NULL.
//
// A change is NULL unless both sides have a number. A percentage is of the baseline's size, and is NULL too for a change from 0.
func (c *Comparison) Frame() *engine.Frame {
	var session *lazy.Session
	inner, err := c.inner()
	if err == nil {
		session = inner.Provenance.Session()
	}
	return (*engine.Frame)(lazy.New(session, site.Caller(), lazy.Call{
		Name: "Frame",
		Err:  err,
		Build: func(_ context.Context, step *lazy.Step) (plan.Node, error) {
			rows, err := inner.Table(inner.Columns(true))
			if err != nil {
				return nil, err
			}
			return plan.NewScan(step.Origin("Comparison", ""), rows), nil
		},
		StandIn: lazy.StandIn{Name: "comparison", Value: c},
		Code:    func(_ lazy.Call, names []string) string { return names[0] + ".Frame()" },
	}))
}

// Write stores an .xlsx workbook. Its sheet Comparison is [Comparison.Frame] without the "row" columns that are all NULL, and its sheet
// Assumptions is [Provenance.Scenarios] for the scenarios compared. An old file is replaced only on success.
// Decimals are rounded to Excel's 15 digits, so that they are numbers; from 10¹³ on, longer ones are text.
func (c *Comparison) Write(ctx context.Context, path string) error {
	inner, err := c.inner()
	if err != nil {
		return err
	}
	defer progress.Step(ctx, "Writing the comparison")()
	d := inner.Provenance.Session().Backend().Disk()
	if _, err := d.Abs(path); err != nil {
		return err
	}
	target, err := files.NewTarget(d, path, source.WriteOptions{})
	if err != nil || target.Format != source.Excel {
		return files.CannotWrite(disk.Redacted(path), errors.New("a comparison has two sheets, so end the path in .xlsx; its Frame writes other formats"))
	}
	columns := inner.Columns(false)
	rows, err := inner.Table(columns)
	if err != nil {
		return err
	}
	assumptions, err := scenario.Assumptions(ctx, inner.Provenance, inner.Scenarios)
	if err != nil {
		return err
	}
	asNumbers(columns, rows)
	first := sheetOf("Comparison", rows)
	first.Formats = numberFormats(columns, rows.Values)
	return files.WriteWorkbook(ctx, d, target, first, sheetOf("Assumptions", assumptions))
}

func sheetOf(name string, rows *source.Rows) xlsx.Table {
	return xlsx.Table{Name: name, Columns: rows.Columns, Rows: func(yield func([]any) error) error {
		for _, row := range rows.Values {
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

// asNumbers rounds figures of many digits to the 15 that Excel has. They would be stored as text, which its SUM passes over. One that would
// lose a cent stays as it is.
func asNumbers(columns []explore.Column, table *source.Rows) {
	for _, row := range table.Values {
		for i, c := range columns {
			if exact, ok := row[i].(types.Decimal); ok && c.Role != explore.Key && math.Abs(exact.Float64()) < 1e13 {
				row[i] = figure.Shortened(exact, 15)
			}
		}
	}
}

// numberFormats shows two places of percentages, and of the floats of a column that reaches thousands. The cells keep their digits.
func numberFormats(columns []explore.Column, rows [][]any) map[int]string {
	formats, large := map[int]string{}, map[int]bool{}
	for i, c := range columns {
		large[c.Source] = large[c.Source] || (c.Role == explore.Baseline || c.Role == explore.Value) &&
			slices.ContainsFunc(rows, func(row []any) bool { x, _ := row[i].(float64); return math.Abs(x) >= 1000 })
	}
	for i, c := range columns {
		if c.Role == explore.Percent {
			formats[i] = `0.00"%"`
		} else if large[c.Source] {
			formats[i] = "#,##0.00"
		}
	}
	return formats
}
