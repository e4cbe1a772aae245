package ducksql

// This file changes the parts of nested values on their way into DuckDB or out of it.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Rebuild says what to change in a value, at any depth.
type Rebuild struct {
	Base64      bool // bytes become text, as in encoding/json
	ToEntries   bool // maps become lists of their entries
	FromEntries bool // the value has such lists where its type has maps
	ToText      bool // values of spelt types become their text
	FromText    bool // the value has such text where its type is spelt
	Parquet     bool // values that Parquet would change become text, or fail the query if they are intervals
	Unname      bool // structs that have no names in DuckDB lose those that they have here
}

// parquetInterval passes the intervals that Parquet can hold: counts of months, days and milliseconds, in 32 bits without a sign.
const parquetInterval = `CASE WHEN contains(%[1]s::VARCHAR, '-') OR microsecond(%[1]s) %% 1000 <> 0 OR hour(%[1]s) >= 1193 THEN ` +
	`error('Parquet cannot hold the interval ' || %[1]s || ', which is negative, finer than a millisecond or has over 1192 hours; ` +
	`cast it to VARCHAR, or take its epoch') ELSE %[1]s END`

// DuckDB returns an expression for the changed value, which is value itself if nothing changes.
func (r Rebuild) DuckDB(value string, t *types.Type) string { return r.at(value, t, 0) }

func (r Rebuild) at(value string, t *types.Type, depth int) string {
	x := fmt.Sprintf("member%d", depth)
	switch t.Kind {
	case types.KindBytes:
		if r.Base64 {
			return "to_base64(" + value + ")"
		}
	case types.KindInterval, types.KindOther:
		switch {
		case r.Parquet && t.Kind == types.KindInterval:
			return fmt.Sprintf(parquetInterval, value)
		case r.ToText, r.Parquet && t.Equal(types.TimeTZ):
			return "CAST(" + value + " AS VARCHAR)"
		case r.FromText:
			return "CAST(" + value + " AS " + quote.Type(t) + ")"
		}
	case types.KindList:
		if member := r.at(x, t.Elem, depth+1); member != x {
			return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, x, member)
		}
	case types.KindMap:
		entries := value
		if !r.FromEntries {
			entries = "map_entries(" + value + ")"
		}
		if changed := r.at(entries, types.ListOf(t.Member()), depth); r.ToEntries {
			return changed
		} else if changed != entries || r.FromEntries {
			return "map_from_entries(" + changed + ")"
		}
	case types.KindStruct:
		unnamed := r.Unname && t.Native == types.Unnamed
		fields, changed, pack := make([]string, len(t.Fields)), unnamed, "struct_pack"
		for i, f := range t.Fields {
			field := "struct_extract(" + value + ", " + quote.Text(f.Name) + ")"
			text := r.at(field, f.Type, depth)
			fields[i], changed = quote.Name(f.Name)+" := "+text, changed || text != field
			if unnamed {
				fields[i], pack = text, "row"
			}
		}
		if changed {
			return fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s(%s) END", value, pack, strings.Join(fields, ", "))
		}
	}
	return value
}
