package ducksql

// This file reads the tables of attached databases.

import (
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// attached gives the columns of a table the plan's names and types. DuckDB drops a cast that changes nothing.
func (d Dialect) attached(table *source.Attached) string {
	from := strings.Join(lists.Map(table.Name.Parts(), quote.Name), ".")
	if d.Attached != nil {
		from = d.Attached(table)
	}
	columns := lists.Map(table.Columns, func(c types.Field) string {
		value := "stored." + quote.Name(c.Name)
		if c.Type.Native == types.Zoned {
			value = instantInUTC(value)
		}
		return "CAST(" + value + " AS " + quote.Type(c.Type) + ") AS " + quote.Name(c.Name)
	})
	if len(columns) == 0 {
		columns = []string{"1"}
	}
	return "(SELECT " + strings.Join(columns, ", ") + " FROM " + from + " AS stored)"
}
