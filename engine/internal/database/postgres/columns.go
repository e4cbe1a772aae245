package postgres

// This file gives each column a type that keeps its values, or refuses it.

import (
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wherefore-kernel/wherefore/internal/files"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

type column struct {
	files.Column
	base    string      // the name of its type, or of its members', below any domain
	member  *types.Type // that type here, which is nil for a number until it is measured
	array   bool
	allowed bool
}

var known = map[string]*types.Type{
	"bool": types.Bool, "int2": types.Integer(types.Int16), "int4": types.Integer(types.Int32), "int8": types.Int, "oid": types.Int,
	"float4": types.Float32, "float8": types.Float, "text": types.Text, "varchar": types.Text, "bpchar": types.Text, "name": types.Text,
	"char": types.Text, "bytea": types.Bytes, "date": types.Date, "timestamp": types.Timestamp, "timestamptz": types.Instant,
	"time": types.Time, "timetz": types.TimeTZ, "interval": types.Interval, "uuid": types.UUID, "json": types.JSONText, "jsonb": types.JSONText,
}

// textual lists the types that are nothing but their text.
var textual = map[string]bool{
	"xml": true, "inet": true, "cidr": true, "macaddr": true, "macaddr8": true, "bit": true, "varbit": true, "citext": true, "ltree": true,
}

// columnsQuery follows each column's type down through domains and arrays.
const columnsQuery = `WITH RECURSIVE below(num, type, size, arrays, steps) AS (
		SELECT attnum, atttypid, atttypmod, 0, 0 FROM pg_catalog.pg_attribute WHERE attrelid = $1::oid AND attnum > 0 AND NOT attisdropped
		UNION ALL
		SELECT num, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, CASE typtype WHEN 'd' THEN typtypmod ELSE size END,
			arrays + (typtype <> 'd')::int, steps + 1
		FROM below JOIN pg_catalog.pg_type t ON t.oid = type WHERE typtype = 'd' OR typcategory = 'A' AND typelem <> 0)
	SELECT DISTINCT ON (num) attname, format_type(atttypid, atttypmod), CASE WHEN typtype = 'b' THEN typname::text ELSE '' END, size, arrays,
		ARRAY(SELECT enumlabel::text FROM pg_catalog.pg_enum WHERE enumtypid = type ORDER BY enumsortorder), has_column_privilege(attrelid, num, 'SELECT')
	FROM below JOIN pg_catalog.pg_type t ON t.oid = type JOIN pg_catalog.pg_attribute ON attrelid = $1::oid AND attnum = num ORDER BY num, steps DESC`

func (s *snapshot) columns(ctx context.Context, table uint32) ([]*column, error) {
	rows, _ := s.conn.Query(ctx, columnsQuery, table) // its error is also that of the rows
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*column, error) {
		var declared string
		var size, arrays int
		var labels []string
		c := &column{}
		if err := row.Scan(&c.Key, &declared, &c.base, &size, &arrays, &labels, &c.allowed); err != nil {
			return nil, err
		}
		c.member, c.array = known[c.base], arrays > 0
		precision, scale := (size-4)>>16, (size-4)&0xffff // a negative scale comes out as a large one
		switch {
		case arrays > 1 || c.array && c.base == "bytea":
			c.Refused = "there is no type here for " + declared
		case len(labels) > 0:
			c.member = types.Other(types.Native("ENUM(" + quote.Texts(labels) + ")"))
		case textual[c.base]:
			c.member, c.Note = types.Text, declared+" is read as text, and compared as that"
		case c.base == "numeric" && size >= 4 && precision <= types.MaxPrecision && scale <= precision:
			c.member = types.DecimalOf(precision, scale)
		case c.member == nil && c.base != "numeric" && c.base != "money":
			c.Refused = "there is no type here for " + declared
		}
		c.Type = c.member
		return c, nil
	})
}

func (c *column) name() string { return pgx.Identifier{c.Key}.Sanitize() }

// measures returns the aggregates that settle a column's type, as one array, or nothing if its declaration does. They are the digits
// before the point, those after it with and without trailing zeros, the least and the most dimensions, and whether an index starts
// at other than 1.
func (c *column) measures() string {
	if c.Refused != "" || c.member != nil && !c.array {
		return ""
	}
	digits, shape := "0, 0, 0", "0, 0, 0"
	if c.member == nil {
		most := func(of string) string {
			if c.array {
				return "max((SELECT max(" + fmt.Sprintf(of, "m::numeric") + ") FROM unnest(" + c.name() + ") AS members(m)))"
			}
			return "max(" + fmt.Sprintf(of, c.name()+"::numeric") + ")"
		}
		// NaN and infinity are the greatest numbers, and have no scale.
		digits = fmt.Sprintf("CASE WHEN scale(%[1]s) IS NULL AND %[1]s IS NOT NULL THEN -1 ELSE length(ltrim(trunc(%[1]s)::text, '0')) END, %s, %s",
			most("abs(%s)"), most("scale(%s)"), most("min_scale(%s)"))
	}
	if c.array {
		shape = fmt.Sprintf(`min(array_ndims(%s)), max(array_ndims(%[1]s)), bool_or(array_dims(%[1]s) !~ '^([[]1:[0-9]+])*$')::int`, c.name())
	}
	return "array_replace(ARRAY[" + digits + ", " + shape + "], NULL, 0)"
}

// measure settles the types that depend on the values: a numeric may have any digits, and an array any dimensions. No row leaves the server.
func (s *snapshot) measure(ctx context.Context, table source.Name, all []*column) error {
	var columns []*column
	var selected []string
	var targets []any
	for _, c := range all {
		if measures := c.measures(); measures != "" {
			columns, selected, targets = append(columns, c), append(selected, measures), append(targets, new([]int32))
		}
	}
	if columns == nil {
		return nil
	}
	err := s.try(ctx, func() error {
		return s.hidden(s.conn.QueryRow(ctx, "SELECT "+strings.Join(selected, ", ")+" FROM "+qualified(table)).Scan(targets...))
	})
	if err != nil && (ctx.Err() != nil || s.conn.IsClosed()) {
		return err
	}
	for i, c := range columns {
		switch {
		case err == nil:
			c.settle(*targets[i].(*[]int32))
		case len(columns) == 1: // a view's column that fails must not spoil the others
			c.Refused = err.Error()
		default:
			if err := s.measure(ctx, table, columns[i:i+1]); err != nil {
				return err
			}
		}
	}
	return nil
}

// paddedTo is the most digits after the point to which trailing zeros are kept. A quotient has 16 or more, which would leave no room
// for a product.
const paddedTo = 6

func (c *column) settle(measures []int32) {
	whole, padded, scale := int(measures[0]), int(measures[1]), int(measures[2])
	switch {
	case whole < 0:
		c.Refused = "it has NaN or an infinity, which no exact number here can be"
	case whole+scale > types.MaxPrecision:
		c.Refused = fmt.Sprintf("its numbers need %d digits, and an exact one here has at most %d", whole+scale, types.MaxPrecision)
	case measures[3] != measures[4]:
		c.Refused = "its arrays have different numbers of dimensions"
	case measures[5] != 0:
		c.Refused = "some of its arrays do not start at index 1"
	case c.member == nil:
		c.member = types.DecimalOf(types.MaxPrecision, max(scale, min(padded, paddedTo, types.MaxPrecision-whole)))
	}
	c.Type = c.member
	for i := int32(0); c.array && i < max(measures[4], 1); i++ {
		c.Type = types.ListOf(c.Type)
	}
}

// selected returns the expression that the column is fetched by.
func (c *column) selected() string {
	value, list := c.name(), ""
	if c.array {
		list = "[]"
	}
	switch {
	case c.Refused != "":
		return value
	case c.base == "money":
		value += "::numeric" + list
	case c.base == "bpchar": // its padding counts for nothing, and the cast drops it
		value += "::text" + list
	}
	if c.array && !textual[c.base] {
		value += "::text[]"
	}
	if c.array {
		return "to_json(" + value + ")"
	}
	return value
}

var beforeChrist = regexp.MustCompile(`(\d+-\d\d-\d\d)([^"B]*) BC`)

// send converts the server's text for a value as database.Sent says.
func (c *column) send(raw []byte) (any, error) {
	if raw == nil {
		return nil, nil
	}
	text := string(raw)
	switch {
	case c.Refused != "":
	case c.member.Temporal() && strings.Contains(text, " BC"):
		text = beforeChrist.ReplaceAllString(text, "$1 (BC)$2")
	case c.member.Kind == types.KindInterval:
		text = strings.ReplaceAll(text, "+", "")
	case c.Type.Kind == types.KindBool:
		return text == "t", nil
	case c.Type.Kind == types.KindInt:
		return strconv.ParseInt(text, 10, 64)
	case c.Type.Native == types.Single:
		return strconv.ParseFloat(text, 32)
	case c.Type.Kind == types.KindFloat:
		return strconv.ParseFloat(text, 64)
	case c.Type.Kind == types.KindBytes:
		return hex.DecodeString(strings.TrimPrefix(text, `\x`))
	}
	return text, nil
}
