package files

import (
	"context"
	"database/sql/driver"
	"fmt"
	"reflect"
	"slices"

	"github.com/duckdb/duckdb-go/v2"
	"github.com/duckdb/duckdb-go/v2/mapping"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// parquet makes a part of each run of files with one schema. Given files that differ, DuckDB would cast them all to
// the schema of the first.
func (p *probe) parquet(ctx context.Context) ([]source.Part, error) {
	schemas := map[string]string{}
	leavesOf, namesOf := map[string]string{}, map[string][]any{}
	var names []any
	var path, schema, leaves string
	query := fmt.Sprintf(`
		SELECT file_name, md5(CAST(list((name, type, type_length, repetition_type, num_children, converted_type, scale,
				precision, logical_type) ORDER BY column_id) AS VARCHAR)),
			coalesce(string_agg(CASE WHEN logical_type LIKE 'NullType%%' THEN '%s' WHEN precision > %d THEN '%s'
					WHEN logical_type LIKE 'Timestamp%%NanoSeconds%%' THEN '%s' ELSE '-' END, '' ORDER BY column_id)
				FILTER (coalesce(num_children, 0) = 0), ''),
			list(name)
		FROM parquet_schema(%s) GROUP BY file_name`,
		nullLeaf, types.MaxPrecision, wideLeaf, nanosLeaf, ducksql.Paths(p.found.files))
	err := p.each(ctx, query, []any{&path, &schema, &leaves, &names}, func() error {
		schemas[path], leavesOf[schema], namesOf[schema] = schema, leaves, names
		return nil
	})
	if err != nil {
		return nil, p.explainParquet(err)
	}

	added, err := p.parquetAdditions(ctx)
	if err != nil {
		return nil, p.explainParquet(err)
	}

	var parts []source.Part
	described := map[string][]source.Stored{}
	for i, path := range p.found.files {
		schema, ok := schemas[path]
		if !ok {
			return nil, faultAt(path, 0, "DuckDB gives no schema for the file")
		}
		if described[schema] == nil {
			written := map[any]bool{}
			for _, name := range namesOf[schema] {
				written[name] = true
			}
			if described[schema], err = (&parquetSchema{p, leavesOf[schema], written}).columns(ctx, path); err != nil {
				return nil, err
			}
		}
		columns, err := p.amended(ctx, path, described[schema], added[path])
		if err != nil {
			return nil, err
		}
		if n := len(parts) - 1; i > 0 && schema == schemas[p.found.files[i-1]] && reflect.DeepEqual(columns, parts[n].Columns) {
			parts[n].Paths = append(parts[n].Paths, path)
		} else {
			parts = append(parts, source.Part{Paths: []string{path}, Columns: columns})
		}
	}
	return parts, nil
}

func (p *probe) explainParquet(err error) error {
	if !aboutInput(err) {
		return err
	}
	path := p.found.path
	if at := slices.IndexFunc(p.found.files, func(path string) bool { return namesFile(err, path) }); at >= 0 {
		path = p.found.files[at]
	}
	return explainIn(err, source.Parquet, source.Part{Paths: []string{path}})
}

// parquetSchema turns the types that DuckDB gives one file into ours.
type parquetSchema struct {
	*probe
	leaves  string       // a letter for each plain value still to come
	written map[any]bool // the names in the file, at any depth
}

// The letters for what DuckDB's type of a plain value does not tell.
const (
	nullLeaf  = "n" // Parquet's null type, which it calls INTEGER
	wideLeaf  = "w" // a decimal of over 38 digits, which it reads as a float of the wrong value
	nanosLeaf = "f" // a timestamp in nanoseconds
)

func (p *parquetSchema) columns(ctx context.Context, path string) (columns []source.Stored, err error) {
	conn, err := p.db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close() //nolint:errcheck // it only goes back to the pool
	err = conn.Raw(func(driverConn any) error {
		query := fmt.Sprintf("FROM read_parquet(%s, hive_partitioning = false)", ducksql.Paths([]string{path}))
		prepared, err := driverConn.(driver.ConnPrepareContext).PrepareContext(ctx, query)
		if err != nil {
			return p.explainParquet(err)
		}
		defer prepared.Close() //nolint:errcheck // it was never run
		statement := prepared.(*duckdb.Stmt)
		n, err := statement.ColumnCount()
		if err != nil {
			return err
		}
		keys, infos := make([]string, n), make([]duckdb.TypeInfo, n)
		for i := range n {
			if keys[i], err = statement.ColumnName(i); err != nil {
				return err
			}
			if infos[i], err = statement.ColumnTypeInfo(i); err != nil {
				return faultAt(path, 0, "column %q has a type that cannot be read: %v", keys[i], err)
			}
		}
		if columns, err = p.fields(keys, infos, ""); err != nil {
			return faultAt(path, 0, "%v", err)
		}
		return nil
	})
	return columns, err
}

func (p *parquetSchema) fields(keys []string, infos []duckdb.TypeInfo, prefix string) ([]source.Stored, error) {
	fields := make([]source.Stored, len(keys))
	renamed := slices.ContainsFunc(keys, func(key string) bool { return !p.written[key] }) // by DuckDB
	for i, name := range distinctNames(keys) {
		var err error
		if fields[i], err = p.value(infos[i], prefix+name); err != nil {
			return nil, err
		}
		fields[i].Name, fields[i].Key = name, keys[i]
		if renamed || name != keys[i] {
			fields[i].Held = source.ClashingNames
		}
		if !p.written[keys[i]] || name != keys[i] {
			p.notes.about(prefix+name, "renamed, since names cannot be empty, be repeated or differ only in case")
		}
	}
	return fields, nil
}

func structOf(members []source.Stored) *types.Type {
	fields := make([]types.Field, len(members))
	for i, m := range members {
		fields[i] = types.Field{Name: m.Name, Type: m.Type}
	}
	return types.StructOf(fields...)
}

var parquetScalars = map[duckdb.Type]source.Stored{
	duckdb.TYPE_BOOLEAN:   {Type: types.Bool},
	duckdb.TYPE_BIGINT:    {Type: types.Int},
	duckdb.TYPE_DOUBLE:    {Type: types.Float},
	duckdb.TYPE_VARCHAR:   {Type: types.Text},
	duckdb.TYPE_BLOB:      {Type: types.Bytes},
	duckdb.TYPE_DATE:      {Type: types.Date},
	duckdb.TYPE_TIMESTAMP: {Type: types.Timestamp},

	duckdb.TYPE_TIMESTAMP_TZ: {Type: types.Instant, Form: source.Instant},

	duckdb.TYPE_SQLNULL:      {Type: types.Null, Form: source.Cast},
	duckdb.TYPE_TINYINT:      {Type: types.Integer(types.Int8), Form: source.Cast},
	duckdb.TYPE_SMALLINT:     {Type: types.Integer(types.Int16), Form: source.Cast},
	duckdb.TYPE_INTEGER:      {Type: types.Integer(types.Int32), Form: source.Cast},
	duckdb.TYPE_UTINYINT:     {Type: types.Integer(types.Uint8), Form: source.Cast},
	duckdb.TYPE_USMALLINT:    {Type: types.Integer(types.Uint16), Form: source.Cast},
	duckdb.TYPE_UINTEGER:     {Type: types.Integer(types.Uint32), Form: source.Cast},
	duckdb.TYPE_UBIGINT:      {Type: types.Wide(types.Uint64), Form: source.Cast},
	duckdb.TYPE_FLOAT:        {Type: types.Float32, Form: source.Cast},
	duckdb.TYPE_TIMESTAMP_S:  {Type: types.Timestamp, Form: source.Cast},
	duckdb.TYPE_TIMESTAMP_MS: {Type: types.Timestamp, Form: source.Cast},
	duckdb.TYPE_TIMESTAMP_NS: {Type: types.Timestamp, Form: source.Cast},
	duckdb.TYPE_TIME:         {Type: types.Time, Form: source.Cast, Held: source.TimesOfDay},
	mapping.TypeTimeNS:       {Type: types.Other("TIME_NS"), Form: source.Cast, Held: source.TimesOfDay},
	duckdb.TYPE_TIME_TZ:      {Type: types.TimeTZ, Form: source.Cast, Held: source.TimesOfDay},
	duckdb.TYPE_INTERVAL:     {Type: types.Interval, Form: source.Cast, Held: source.Intervals},
	duckdb.TYPE_UUID:         {Type: types.UUID, Form: source.Cast, Held: source.UUIDs},
	duckdb.TYPE_ENUM:         {Type: types.Text, Form: source.Cast},
	duckdb.TYPE_GEOMETRY:     {Type: types.Text, Form: source.Cast, Held: source.Geometries},
}

func (p *parquetSchema) value(info duckdb.TypeInfo, path string) (source.Stored, error) {
	leaf := p.leaves[:min(1, len(p.leaves))]
	if kind := info.InternalType(); kind != duckdb.TYPE_LIST && kind != duckdb.TYPE_MAP && kind != duckdb.TYPE_STRUCT {
		p.leaves = p.leaves[len(leaf):]
	}
	switch d := info.Details().(type) {
	case *duckdb.DecimalDetails:
		return source.Stored{Type: types.DecimalOf(int(d.Width), int(d.Scale))}, nil
	case *duckdb.ListDetails:
		member, err := p.value(d.Child, path)
		return source.Stored{Type: types.ListOf(member.Type), Members: []source.Stored{member}}, err
	case *duckdb.MapDetails:
		key, err := p.value(d.Key, path)
		if err != nil {
			return key, err
		}
		if key.Type.Nested() {
			return key, fmt.Errorf("column %q is a map whose keys are %ss, which cannot be read", path, key.Type.Kind)
		}
		value, err := p.value(d.Value, path)
		return source.Stored{Type: types.MapOf(key.Type, value.Type), Members: []source.Stored{key, value}}, err
	case *duckdb.StructDetails:
		keys, infos := make([]string, len(d.Entries)), make([]duckdb.TypeInfo, len(d.Entries))
		for i, e := range d.Entries {
			keys[i], infos[i] = e.Name(), e.Info()
		}
		members, err := p.fields(keys, infos, path+".")
		return source.Stored{Type: structOf(members), Members: members}, err
	}
	s, ok := parquetScalars[info.InternalType()]
	switch {
	case leaf == wideLeaf:
		return s, fmt.Errorf("column %q is a decimal of more than %d digits, which cannot be read", path, types.MaxPrecision)
	case leaf == nullLeaf && info.InternalType() == duckdb.TYPE_INTEGER:
		s.Type = types.Null
	case !ok:
		return s, fmt.Errorf("column %q has a type that cannot be read, such as a variant", path)
	case info.Alias() != "": // JSON
		s.Type, s.Form = types.JSONText, source.Cast
	case leaf == nanosLeaf:
		s.Held = source.Nanoseconds
		p.notes.about(path, finerThanKept)
	case info.InternalType() == duckdb.TYPE_FLOAT:
		p.notes.about(path, "stored as 32-bit floats, whose 0.1 is 0.10000000149 in a sum, or beside a 64-bit float")
	}
	return s, nil
}
