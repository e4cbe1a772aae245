package files

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// valuesTable returns a table expression of DuckDB's with i and v, and n for the number of values that a row stands for.
func valuesTable(values []Values) string {
	selects := make([]string, len(values))
	for i, v := range values {
		switch {
		case v.listed != nil:
			selects[i] = "SELECT " + listOf(v.listed, `{"i": "INTEGER", "v": "VARCHAR", "n": "BIGINT"}`)
		case v.Format == source.CSV:
			selects[i] = "SELECT *, 1 AS n FROM (" + csvValues(v) + ")"
		default:
			selects[i] = "SELECT *, 1 AS n FROM (" + jsonValues(v) + ")"
		}
	}
	return "(" + strings.Join(selects, " UNION ALL ") + ") WHERE v IS NOT NULL"
}

// csvValues selects i and v in DuckDB.
func csvValues(v Values) string {
	indexes, cells := make([]string, len(v.Places)), make([]string, len(v.Places))
	for i, place := range v.Places {
		indexes[i], cells[i] = strconv.Itoa(place.Index), ducksql.Cell(place.Cell)
	}
	// Each step of a query keeps a vector for each column that it is given, so the cells become one list at once.
	rows := fmt.Sprintf("[%s] AS texts FROM %s", strings.Join(cells, ", "), ducksql.Cells(v.Part, v.Width))
	const unpivot = "SELECT %sunnest([%s]) AS i, unnest(texts) AS v FROM (SELECT %s)"
	apart := whenApart(v)
	if apart == "" {
		return fmt.Sprintf(unpivot, "", strings.Join(indexes, ", "), rows)
	}
	return fmt.Sprintf("SELECT coalesce(apart, i) AS i, CASE WHEN apart IS NULL THEN v WHEN apart >= 0 THEN 'x' END AS v FROM ("+unpivot+")",
		"apart, ", strings.Join(indexes, ", "), "CASE"+apart+" END AS apart, "+rows)
}

// csvColumns selects the Index under which a row is set apart, or one below leftOut, and then the cell at each place.
func csvColumns(v Values) string {
	cells := lists.Map(v.Places, func(p Place) string { return ducksql.Cell(p.Cell) })
	return fmt.Sprintf("SELECT CAST(CASE WHEN false THEN 0%s ELSE %d END AS BIGINT), %s FROM %s",
		whenApart(v), leftOut-1, strings.Join(cells, ", "), ducksql.Cells(v.Part, v.Width))
}

// whenApart returns the branches of a CASE that gives the Index of a row which is set apart.
func whenApart(v Values) (branches string) {
	if condition := ducksql.RowLeftOut(v.Part.CSV, v.Width); condition != "" {
		branches = fmt.Sprintf(" WHEN %s THEN %d", condition, leftOut)
	}
	for _, a := range v.Apart {
		branches += fmt.Sprintf(" WHEN %s THEN %d", ducksql.RowLeftOut(a.Layout, v.Width), a.Index)
	}
	return branches
}

// anyApart asks DuckDB whether some CSV row would be set apart if only its first cells counted.
func anyApart(v Values, cells int) string {
	conditions := make([]string, len(v.Apart))
	for i, a := range v.Apart {
		conditions[i] = ducksql.RowLeftOut(a.Layout, cells)
	}
	return fmt.Sprintf("SELECT count(*) > 0 FROM %s WHERE %s", ducksql.Cells(v.Part, v.Width), strings.Join(conditions, " OR "))
}

// jsonValues selects i and v in DuckDB.
func jsonValues(v Values) string {
	indexes, lists := make([]string, len(v.Places)), make([]string, len(v.Places))
	singles := make([]string, len(v.Places))
	nested := false
	for i, place := range v.Places {
		value, many := follow("records", place.Steps, 0)
		indexes[i], singles[i], lists[i], nested = strconv.Itoa(place.Index), value, value, nested || many
		if !many {
			lists[i] = "[" + value + "]"
		}
	}
	const unpivot = "SELECT unnest([%s]) AS i, unnest([%s]) AS v FROM %s AS records"
	f := &source.File{Format: source.JSON, Parts: []source.Part{v.Part}}
	for _, s := range v.Part.Columns {
		f.Columns = append(f.Columns, types.Field{Name: s.Name, Type: s.Type})
	}
	scan := ducksql.Scan(f)
	if !nested {
		return fmt.Sprintf(unpivot, strings.Join(indexes, ", "), strings.Join(singles, ", "), scan)
	}
	return fmt.Sprintf("SELECT i, unnest(v) AS v FROM ("+unpivot+")", strings.Join(indexes, ", "), strings.Join(lists, ", "), scan)
}

// follow returns SQL for what lies at the end of the steps from value: one text or, if many, a list of them.
func follow(value string, steps []Step, depth int) (sql string, many bool) {
	for i, s := range steps {
		switch {
		case s.Kind == types.KindStruct && depth == 0 && i == 0:
			value += "." + quote.Name(s.Name)
			continue
		case s.Kind == types.KindStruct:
			value = "struct_extract(" + value + ", " + quote.Text(s.Name) + ")"
			continue
		case s.Kind == types.KindMap:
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
