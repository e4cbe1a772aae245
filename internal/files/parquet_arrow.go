package files

// This file reads what Arrow and pandas add to a Parquet file. Without it a duration or a period would be a bare integer,
// and some indexes would be missing.

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// additions is the values in a file's footer under the keys ARROW:schema and pandas.
type additions struct{ arrow, pandas string }

// pandasFrame is the second of those.
type pandasFrame struct {
	Columns []struct {
		Name string `json:"field_name"`
		Type string `json:"pandas_type"`
	}
	Indexes []struct {
		Name              string
		Start, Stop, Step int64
	} `json:"index_columns"`
}

func (p *probe) parquetAdditions(ctx context.Context) (map[string]additions, error) {
	all := map[string]additions{}
	var path string
	var a additions
	query := fmt.Sprintf(`SELECT file_name, coalesce(any_value(value) FILTER (key = 'ARROW:schema'), ''),
		coalesce(any_value(value) FILTER (key = 'pandas'), '') FROM parquet_kv_metadata(%s) GROUP BY file_name`,
		ducksql.Paths(p.found.files))
	return all, p.each(ctx, query, []any{&path, &a.arrow, &a.pandas}, func() error { all[path] = a; return nil })
}

// amended returns a file's columns as its additions have them.
func (p *probe) amended(ctx context.Context, path string, columns []source.Stored, a additions) ([]source.Stored, error) {
	if schema, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(a.arrow))); err == nil {
		defer schema.Release()
		if columns, err = p.arrowFields(columns, schema.Schema().Fields(), ""); err != nil {
			return nil, faultAt(path, 0, "%v", err)
		}
	} else if a.arrow != "" {
		p.notes.add("the Arrow schema in the footer cannot be read, so any duration or period is a bare integer")
	}
	var frame pandasFrame
	_ = json.Unmarshal([]byte(a.pandas), &frame) // an index that is stored as a column is only a name here
	for _, c := range frame.Columns {
		// Fastparquet stores a duration as a time of day, in microseconds.
		at := slices.IndexFunc(columns, func(s source.Stored) bool { return s.Held == source.TimesOfDay && s.Key == c.Name })
		if at >= 0 && c.Type == "timedelta64" {
			columns = slices.Clone(columns)
			columns[at] = asDuration(columns[at], arrow.Microsecond)
		}
	}
	return p.withIndex(ctx, path, columns, frame)
}

func (p *probe) arrowFields(members []source.Stored, fields []arrow.Field, prefix string) (_ []source.Stored, err error) {
	members = slices.Clone(members)
	for i, m := range members {
		at := i
		if len(fields) != len(members) || m.Held != source.ClashingNames && fields[i].Name != m.Key {
			at = slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == m.Key })
		}
		if at < 0 {
			continue
		}
		if members[i], err = p.arrowValue(m, fields[at], prefix+m.Name); err != nil {
			return nil, err
		}
	}
	return members, nil
}

func (p *probe) arrowValue(s source.Stored, f arrow.Field, path string) (_ source.Stored, err error) {
	if name, _ := f.Metadata.GetValue(ipc.ExtensionTypeKeyName); name == "pandas.period" && s.Type.Kind == types.KindInt {
		var period struct{ Freq string }
		details, _ := f.Metadata.GetValue(ipc.ExtensionMetadataKeyName)
		_ = json.Unmarshal([]byte(details), &period) // or else the frequency is empty
		if s.Count = periodCount(period.Freq); s.Count.Step == 0 {
			return s, fmt.Errorf("column %q has pandas periods of the frequency %q, which cannot be read; "+
				"write it again after to_timestamp()", path, period.Freq)
		}
		if s.Form, s.Type = source.Counted, types.Date; s.Count.Unit == source.Microseconds {
			s.Type = types.Timestamp
		}
		p.notes.about(path, "pandas periods of the frequency %s, each read as its start", period.Freq)
		return s, nil
	}
	s.Members = slices.Clone(s.Members)
	switch t := f.Type.(type) {
	case *arrow.DictionaryType:
		return p.arrowValue(s, arrow.Field{Type: t.ValueType}, path)
	case *arrow.DurationType:
		if s.Type.Kind == types.KindInt {
			s = asDuration(s, t.Unit)
		}
	case *arrow.StructType:
		if s.Type.Kind == types.KindStruct {
			s.Members, err = p.arrowFields(s.Members, t.Fields(), path+".")
			s.Type = structOf(s.Members)
		}
	case arrow.ListLikeType:
		if m, isMap := t.(*arrow.MapType); isMap && s.Type.Kind == types.KindMap {
			if s.Members[0], err = p.arrowValue(s.Members[0], m.KeyField(), path); err != nil {
				return s, err
			} else if s.Members[0].Type.Nested() {
				return s, fmt.Errorf("column %q is a map whose keys are durations, which cannot be read", path)
			}
			s.Members[1], err = p.arrowValue(s.Members[1], m.ItemField(), path)
			s.Type = types.MapOf(s.Members[0].Type, s.Members[1].Type)
		} else if s.Type.Kind == types.KindList {
			s.Members[0], err = p.arrowValue(s.Members[0], t.ElemField(), path)
			s.Type = types.ListOf(s.Members[0].Type)
		}
	}
	return s, err
}

func asDuration(s source.Stored, unit arrow.TimeUnit) source.Stored {
	const precision = 19 // of any 64-bit integer
	s.Form, s.Count = source.Counted, source.Count{Unit: source.Duration}
	s.Type = types.StructOf(types.Field{Name: "seconds", Type: types.DecimalOf(precision, 3*int(unit))})
	return s
}

// periodCount says how pandas numbers the periods of a frequency, such as Q-DEC. It has no step for one that is not known.
func periodCount(frequency string) source.Count {
	unit, end, _ := strings.Cut(strings.TrimLeft(frequency, digits), "-")
	month := int64(slices.Index(strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"), end) + 1)
	weekday := int64(slices.Index(strings.Fields("SUN MON TUE WED THU FRI SAT"), end))
	switch {
	case (unit == "Y" || unit == "A") && month > 0:
		return source.Count{Unit: source.Months, Step: 12, Start: month - 12}
	case unit == "Q" && month > 0:
		return source.Count{Unit: source.Months, Step: 3, Start: month - 12}
	case unit == "M":
		return source.Count{Unit: source.Months, Step: 1}
	case unit == "W" && weekday >= 0:
		return source.Count{Unit: source.Days, Step: 7, Start: weekday - 10} // week 1 of W-SUN starts on 1969-12-29
	case unit == "D":
		return source.Count{Unit: source.Days, Step: 1}
	default:
		steps := map[string]int64{"h": 3600e6, "H": 3600e6, "min": 60e6, "T": 60e6, "s": 1e6, "S": 1e6, "ms": 1e3, "L": 1e3, "us": 1, "U": 1}
		return source.Count{Unit: source.Microseconds, Step: steps[unit]}
	}
}

// withIndex adds the column for a named index of evenly spaced integers, of which pandas stores only the bounds. Like pandas,
// it passes over bounds that do not fit the number of rows.
func (p *probe) withIndex(ctx context.Context, path string, columns []source.Stored, frame pandasFrame) ([]source.Stored, error) {
	if len(frame.Indexes) != 1 {
		return columns, nil
	}
	index := frame.Indexes[0]
	if index.Name == "" || index.Step == 0 || slices.ContainsFunc(columns, func(s source.Stored) bool {
		return strings.EqualFold(s.Name, index.Name) || strings.EqualFold(s.Key, ducksql.RowNumber)
	}) {
		return columns, nil
	}
	var rows int64
	if err := p.db.QueryRowContext(ctx, "SELECT num_rows FROM parquet_file_metadata("+ducksql.Paths([]string{path})+")").Scan(&rows); err != nil {
		return nil, err
	}
	span := index.Stop - index.Start
	if rows != span/index.Step+min(1, max(span%index.Step, -span%index.Step)) {
		return columns, nil
	}
	return append(slices.Clip(columns), source.Stored{
		Name: index.Name, Key: ducksql.RowNumber, Type: types.Int,
		Form: source.Counted, Count: source.Count{Unit: source.RowNumbers, Step: index.Step, Start: index.Start},
	}), nil
}
