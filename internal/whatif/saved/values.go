package saved

// This file stores types and constants.

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

type dataType struct {
	Kind      string    `json:"kind"`
	Precision int       `json:"precision,omitempty"`
	Scale     int       `json:"scale,omitempty"`
	Fields    []field   `json:"fields,omitempty"`
	Key       *dataType `json:"key,omitempty"`
	Elem      *dataType `json:"elem,omitempty"`
	Native    string    `json:"native,omitempty"`
}

type field struct {
	Name string    `json:"name"`
	Type *dataType `json:"type"`
}

var kinds = map[types.Kind]string{
	types.KindNull: "null", types.KindBool: "boolean", types.KindInt: "integer", types.KindDecimal: "decimal",
	types.KindFloat: "float", types.KindText: "text", types.KindBytes: "bytes", types.KindDate: "date",
	types.KindTimestamp: "timestamp", types.KindInterval: "interval", types.KindStruct: "struct", types.KindList: "list",
	types.KindMap: "map", types.KindOther: "other",
}

func encodeType(t *types.Type) *dataType {
	if t == nil {
		return nil
	}
	saved := &dataType{Kind: kinds[t.Kind], Precision: t.Precision, Scale: t.Scale, Key: encodeType(t.Key), Elem: encodeType(t.Elem)}
	saved.Native = string(t.Native)
	for _, f := range t.Fields {
		saved.Fields = append(saved.Fields, field{f.Name, encodeType(f.Type)})
	}
	return saved
}

func (d *decoder) dataType(saved *dataType) *types.Type {
	for kind, name := range kinds {
		if saved == nil || name != saved.Kind {
			continue
		}
		t := &types.Type{Kind: kind, Precision: saved.Precision, Scale: saved.Scale, Native: types.Native(saved.Native)}
		for _, f := range saved.Fields {
			t.Fields = append(t.Fields, types.Field{Name: f.Name, Type: d.dataType(f.Type)})
		}
		if kind == types.KindMap {
			t.Key = d.dataType(saved.Key)
		}
		if kind == types.KindMap || kind == types.KindList {
			t.Elem = d.dataType(saved.Elem)
		}
		d.checkNative(t)
		return t
	}
	d.check(false, "type")
	return types.Null
}

// checkNative makes sure of a native type, which goes into SQL as it is. The first files named some otherwise.
func (d *decoder) checkNative(t *types.Type) {
	name := string(t.Native)
	switch {
	case t.Kind == types.KindText && slices.Contains([]string{"TIME", "UUID", "INTERVAL"}, name):
		t.Native = ""
	case name == "UNSIGNED":
		t.Native = map[types.Kind]types.Native{types.KindInt: types.Uint32, types.KindDecimal: types.Uint64}[t.Kind]
	case name == "" && t.Kind != types.KindOther, t.Native == types.Digits && t.Kind == types.KindFloat,
		t.Native == types.Unnamed && t.Kind == types.KindStruct, t.Native == types.Int128 && t.Kind == types.KindInt:
	default:
		if t.Kind == types.KindList {
			name = "BOOLEAN" + name
		}
		named, err := quote.ParseType(name)
		d.check(err == nil && named.Kind == t.Kind && named.Native == t.Native, "type")
	}
}

func encodeColumns(columns []plan.Column) (fields []field) {
	for _, c := range columns {
		fields = append(fields, field{c.Name, encodeType(c.Type)})
	}
	return fields
}

func (d *decoder) columns(fields []field) []plan.Column {
	return lists.Map(fields, func(f field) plan.Column { return plan.NewColumn(f.Name, d.dataType(f.Type)) })
}

// encodeValue writes each scalar as text, since JSON has no NaN and readers round its numbers.
func encodeValue(value any, t *types.Type) any {
	switch v := value.(type) {
	case nil, string:
		return v
	case float64:
		return strconv.FormatFloat(v, 'g', -1, 64)
	case []byte:
		return hex.EncodeToString(v)
	case time.Time:
		return strconv.FormatInt(v.UnixMicro(), 10)
	case []any:
		return lists.Map(v, func(member any) any { return encodeValue(member, t.Elem) })
	case map[string]any:
		entries := map[string]any{}
		for name, member := range v {
			entries[name] = encodeValue(member, entryType(t, name))
		}
		return entries
	default:
		return fmt.Sprint(v)
	}
}

func entryType(t *types.Type, name string) *types.Type {
	f, _ := t.Field(name)
	return cmp.Or(f.Type, t.Elem, types.Null)
}

func (d *decoder) value(saved any, t *types.Type) any {
	switch v := saved.(type) {
	case nil:
		return nil
	case string:
		value, err := parseScalar(v, t)
		d.check(err == nil, "constant")
		return value
	case []any:
		for i := 0; d.check(t.Kind == types.KindList, "constant") && i < len(v); i++ {
			v[i] = d.value(v[i], t.Elem)
		}
	case map[string]any:
		d.check(t.Kind == types.KindStruct || t.Kind == types.KindMap, "constant")
		for name, member := range v {
			v[name] = d.value(member, entryType(t, name))
		}
	default:
		d.check(false, "constant")
	}
	return saved
}

func parseScalar(text string, t *types.Type) (any, error) {
	switch t.Kind {
	case types.KindText, types.KindInterval, types.KindOther:
		return text, nil
	case types.KindBool:
		return strconv.ParseBool(text)
	case types.KindInt:
		return strconv.ParseInt(text, 10, 64)
	case types.KindFloat:
		return strconv.ParseFloat(text, 64)
	case types.KindDecimal:
		return types.ParseDecimal(text)
	case types.KindBytes:
		return hex.DecodeString(text)
	case types.KindDate, types.KindTimestamp:
		micros, err := strconv.ParseInt(text, 10, 64)
		return time.UnixMicro(micros).UTC(), err
	default:
		return nil, errors.New("not a scalar")
	}
}
