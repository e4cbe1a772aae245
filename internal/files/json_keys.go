package files

// This file finds a key that an object has twice. DuckDB reports one only where it reads the object straight into a
// struct, and elsewhere keeps one of the values.

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// hidesRepeats reports whether a value has a map with values, a key that is renamed, or numerals, for which each record is read
// as text.
func hidesRepeats(s source.Stored) bool {
	return s.Name != s.Key || s.Numerals || s.Type.Kind == types.KindMap && s.Type.Elem.Kind != types.KindNull ||
		slices.ContainsFunc(s.Members, hidesRepeats)
}

func (embedded) checkKeys(ctx context.Context, part source.Part) error {
	nested := func(s source.Stored) bool { return part.JSON.Whole && s.Type.Nested() }
	if part.JSON.Within == "" && !slices.ContainsFunc(part.Columns, hidesRepeats) && !slices.ContainsFunc(part.Columns, nested) {
		return nil
	}
	for _, path := range part.Paths {
		if err := readText(ctx, path, part.Compression, "utf-8", func(r io.Reader) error { return repeatedKey(path, r) }); err != nil {
			return err
		}
	}
	return nil
}

// repeatedKey takes text that DuckDB has parsed, so it follows only strings, braces and colons. It leaves out
// encoding/json's decoder, which would stop at NaN.
func repeatedKey(path string, r io.Reader) error {
	var (
		open            []map[string]bool // the keys so far of each object that has not ended
		last            []byte            // the latest string, as it is written after its opening quote
		inside, escaped bool
	)
	for in, line := bufio.NewReader(withLineFeeds(r)), 1; ; {
		switch b, err := in.ReadByte(); {
		case err == io.EOF:
			return nil
		case err != nil:
			return err
		case inside:
			last, inside, escaped = append(last, b), escaped || b != '"', !escaped && b == '\\'
		case b == '"':
			last, inside = last[:0], true
		case b == '\n':
			line++
		case b == '{':
			open = append(open, map[string]bool{})
		case len(open) == 0:
		case b == '}':
			open = open[:len(open)-1]
		case b == ':':
			key, keys := string(bytes.TrimSuffix(last, []byte(`"`))), open[len(open)-1]
			if slices.Contains(last, '\\') {
				_ = json.Unmarshal([]byte(`"`+key+`"`), &key) // DuckDB has accepted its escapes
			}
			if keys[key] {
				return faultAt(path, line, "%s", keyTwice(excerpt(key)))
			}
			keys[key] = true
		}
	}
}
