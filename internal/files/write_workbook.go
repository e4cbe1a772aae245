package files

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/files/xlsx"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// mostBytesSent bounds a workbook for a cluster's disk, to which it goes in one message.
const mostBytesSent = 12 << 20

// OnlySheet is the table for a workbook that holds one result.
func OnlySheet(columns []types.Field, rows func(yield func(row []any) error) error) xlsx.Table {
	return xlsx.Table{Name: "Sheet1", Columns: columns, Rows: rows}
}

// WriteWorkbook stores tables as the sheets of a workbook, which takes the target's place once it is whole. Their rows pass
// through this machine, whichever engine gives them.
func WriteWorkbook(ctx context.Context, d disk.Disk, target Target, tables ...xlsx.Table) error {
	fill := func(whole, scratch string) error {
		var content bytes.Buffer
		if err := xlsx.Write(&content, scratch, tables...); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("cannot write %s: %w", target.Given, err)
		}
		if scratch == "" && content.Len() > mostBytesSent {
			return fmt.Errorf("cannot write %s: on a cluster a workbook has at most %d MB; write fewer rows, or write CSV or Parquet",
				target.Given, mostBytesSent>>20)
		}
		return CannotWrite(target.Given, d.WriteFile(ctx, whole, content.Bytes()))
	}
	if _, local := d.(disk.Local); local {
		return replace(ctx, target, func(whole string) error { return fill(whole, filepath.Dir(whole)) })
	}
	return target.Replace(ctx, d, d.View(ctx).Real(target.Path), func(whole string, _ fs.FileInfo) error { return fill(whole, "") })
}
