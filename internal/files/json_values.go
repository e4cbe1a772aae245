package files

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/quote"
	"github.com/wherefore-kernel/wherefore/internal/sqlgen"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// step leads from a value to a part of it.
type step struct {
	kind types.Kind
	name string // of a struct's field
}

func (t *jsonTable) query(columns []*column) string {
	indexes, lists := make([]string, len(columns)), make([]string, len(columns))
	singles := make([]string, len(columns))
	nested := false
	for i, c := range columns {
		value, many := follow("records", t.steps[c], 0)
		indexes[i], singles[i], lists[i], nested = strconv.Itoa(c.index), value, value, nested || many
		if !many {
			lists[i] = "[" + value + "]"
		}
	}
	const unpivot = "SELECT unnest([%s]) AS i, unnest([%s]) AS v FROM %s AS records"
	scan := sqlgen.DuckDBScan(t.file())
	if !nested {
		return fmt.Sprintf(unpivot, strings.Join(indexes, ", "), strings.Join(singles, ", "), scan)
	}
	return fmt.Sprintf("SELECT i, unnest(v) AS v FROM ("+unpivot+")", strings.Join(indexes, ", "), strings.Join(lists, ", "), scan)
}

// follow returns SQL for what lies at the end of the steps from value: one text or, if many, a list of them.
func follow(value string, steps []step, depth int) (sql string, many bool) {
	for i, s := range steps {
		switch {
		case s.kind == types.KindStruct && depth == 0 && i == 0:
			value += "." + quote.Name(s.name)
			continue
		case s.kind == types.KindStruct:
			value = "struct_extract(" + value + ", " + quote.Text(s.name) + ")"
			continue
		case s.kind == types.KindMap:
			value = "map_values(" + value + ")"
		}
		if i == len(steps)-1 {
			return value, true
		}
		x := "inner" + strconv.Itoa(depth)
		inner, many := follow(x, steps[i+1:], depth+1)
		value = fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, x, inner)
		if many {
			value = "flatten(" + value + ")"
		}
		return value, true
	}
	return value, false
}

// locate looks for the value as it is most often written, on a line with its key if there is one.
func (t *jsonTable) locate(ctx context.Context, c *column, value string) (string, int) {
	key := c.name[strings.LastIndex(c.name, ".")+1:]
	for _, pattern := range []string{`"` + key + `":"` + value + `"`, `"` + key + `":` + value, `"` + value + `"`} {
		compact := []byte(strings.ReplaceAll(pattern, " ", ""))
		for _, part := range t.parts {
			for _, path := range part.Paths {
				line := firstLine(ctx, path, part.Gzip, "utf-8", func(line []byte) bool {
					return bytes.Contains(bytes.ReplaceAll(line, []byte(" "), nil), compact)
				})
				if line > 0 {
					return path, line
				}
			}
		}
	}
	return t.found.path, 0
}
