package engine

import (
	"context"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Schema describes a result.
type Schema struct {
	Columns []Field
	Notes   []string // the judgements made in reading the files, such as a title that was skipped
}

// Field is a column, or a field of a struct.
type Field struct {
	Name string
	// Type is boolean, integer, decimal(p,s), float, text, bytes, date, timestamp, struct, list<T> or map<K, V>. It is
	// null where the data holds no value to tell.
	Type string
	// Fields are those of a struct, or of the structs that a list or a map holds.
	Fields []Field
}

// Schema returns the result's columns. It reads no more than it needs to know the files' types.
func (f *Frame) Schema(ctx context.Context) (Schema, error) {
	root, columns, err := f.inner().Shape(ctx)
	if err != nil {
		return Schema{}, err
	}
	return Schema{Columns: describe(columns), Notes: lazy.FileNotes(root)}, nil
}

func describe(fields []types.Field) []Field {
	var described []Field
	for _, f := range fields {
		described = append(described, Field{Name: f.Name, Type: f.Type.Brief(), Fields: describe(f.Type.Innermost().Fields)})
	}
	return described
}

// String lists the columns as an indented tree, and then the notes.
func (s Schema) String() string {
	var lines []string
	var add func(indent string, fields []Field)
	add = func(indent string, fields []Field) {
		for _, f := range fields {
			lines = append(lines, indent+f.Name+": "+f.Type)
			add(indent+"  ", f.Fields)
		}
	}
	add("", s.Columns)
	for _, note := range s.Notes {
		lines = append(lines, "Note: "+note)
	}
	return strings.Join(lines, "\n")
}
