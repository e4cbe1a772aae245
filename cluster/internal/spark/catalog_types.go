package spark

// This file gives the columns of a table in the catalog the types that they would have in Parquet.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/cluster/internal/connect"
	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

var scalars = map[string]*types.Type{
	"null": types.Null, "boolean": types.Bool, "byte": types.Integer(types.Int8), "short": types.Integer(types.Int16),
	"integer": types.Integer(types.Int32), "long": types.Int, "float": types.Float32, "double": types.Float, "string": types.Text,
	"char": types.Text, "var_char": types.Text, "binary": types.Bytes, "date": types.Date, "timestamp": types.Instant, "timestamp_ntz": types.Timestamp,
}

func part(m any, key string) any {
	message, _ := m.(connect.Message)
	return message[key]
}

func fieldsOf(structType any) []any {
	fields, _ := part(structType, "fields").([]any)
	return fields
}

// described takes the server's analysis of a table's schema.
func described(name source.Name, analysis connect.Message) *source.Attached {
	return files.Describe(name, lists.Map(fieldsOf(part(analysis["schema"], "struct")), func(field any) files.Column {
		c := files.Column{}
		c.Key, _ = part(field, "name").(string)
		var err error
		if c.Type, err = typeOf(part(field, "data_type")); err != nil {
			c.Refused = err.Error()
		}
		return c
	}))
}

// typeOf reads a DataType of the protocol, which has one key.
func typeOf(dataType any) (*types.Type, error) {
	message, _ := dataType.(connect.Message)
	var kind string
	for kind = range message {
	}
	switch details := message[kind]; kind {
	case "decimal":
		precision, _ := part(details, "precision").(float64)
		scale, _ := part(details, "scale").(float64)
		return types.DecimalOf(int(precision), int(scale)), nil
	case "array":
		member, err := typeOf(part(details, "element_type"))
		return types.ListOf(member), err
	case "map":
		sides, err := lists.TryMap([]any{part(details, "key_type"), part(details, "value_type")}, typeOf)
		if err != nil {
			return nil, err
		} else if !sides[0].Nested() {
			return types.MapOf(sides[0], sides[1]), nil
		}
	case "struct":
		names := map[string]bool{}
		fields, err := lists.TryMap(fieldsOf(details), func(field any) (f types.Field, err error) {
			f.Name, _ = part(field, "name").(string)
			f.Type, err = typeOf(part(field, "data_type"))
			names[strings.ToLower(f.Name)] = true
			return f, err
		})
		if err != nil || len(fields) > 0 && len(names) == len(fields) && !names[""] {
			return types.StructOf(fields...), err
		}
	}
	if t := scalars[kind]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("there is no type here for its %s", strings.ReplaceAll(kind, "_", " "))
}
