package sqlgen

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/source"
)

// DuckDBScan returns a table expression that gives the rows of f in file order, with the names of f.Fields and the
// types that quote.Type gives them.
func DuckDBScan(f *source.File) string {
	columns := make([]string, len(f.Columns))
	for i, c := range f.Columns {
		columns[i] = fmt.Sprintf("TRY_CAST(%[1]s AS %[2]s) AS %[1]s", quote.Name(c.Name), quote.Type(c.Type))
	}
	return "(SELECT " + strings.Join(columns, ", ") + " FROM " + DuckDBReader(f) + ")"
}

// DuckDBReader returns the call that reads f with the types that DuckDB finds.
func DuckDBReader(f *source.File) string {
	paths := make([]string, len(f.Paths))
	for i, path := range f.Paths {
		paths[i] = quote.Text(path)
	}
	options := map[source.Format]string{
		source.CSV:  ", sample_size = -1",
		source.JSON: ", sample_size = -1, map_inference_threshold = -1, field_appearance_threshold = 0",
	}
	return fmt.Sprintf("read_%s([%s], union_by_name = true%s)", f.Format, strings.Join(paths, ", "), options[f.Format])
}
