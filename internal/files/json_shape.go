package files

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

const (
	// maxDepth bounds the nesting of JSON values.
	maxDepth = 64

	// An object with more keys than this across all records, but few in any one, has data for keys and is a map.
	manyKeys = 2000
)

var errTooDeep = fmt.Errorf("values are nested more than %d deep", maxDepth)

// kinds is a set of the kinds of JSON value, other than null.
type kinds uint8

const (
	booleans kinds = 1 << iota
	integers
	fractions
	texts
	objects
	arrays
	mixture // of kinds that no one type holds
)

// shape is all that has been seen at one place in the records.
type shape struct {
	kinds kinds
	long  bool // some record that has a number here has one somewhere that a float or 64 bits may not hold

	// DuckDB calls both an empty object and a mixture "JSON". Outside an array it can only be the first.
	unsure bool

	keys   []string // in the order in which they were first seen
	fields map[string]*shape
	widest int    // the most keys in one object
	values *shape // of a map, which has no keys or fields
	member *shape // of an array
}

// structures selects what a shape takes from each of the records in a column named json.
//
// json_structure recurses, and overflows the stack on values nested many thousands deep. A run of brackets gives those
// away, and only a long record can have one that matters.
const structures = `
	SELECT CASE WHEN strlen(json) > 2000 AND regexp_matches(json, '([\]}]\s*){500}|([\[{]\s*("\w*"\s*:\s*)?){500}') THEN ''
		ELSE CAST(json_structure(json) AS VARCHAR) END AS structure,
		regexp_matches(json, '(^|[:,\[])\s*-?(\d{16}|[0.]*[1-9](\.?\d){17})') AS long
	FROM `

// firstRecords is the number of records that give keys their order. Later keys take one that does not depend on threads.
const firstRecords = 100

// addStructure takes a row of structures, and whether it is that of one of the first records.
type addStructure func(structure string, long, first bool) error

// eachStructureIn passes on the structures of the first records in order, and then each distinct one of all records.
// Both are table expressions of DuckDB's.
func (p *probe) eachStructureIn(ctx context.Context, first, all string, add addStructure) error {
	var structure string
	var long bool
	early := true
	dst, visit := []any{&structure, &long}, func() error { return add(structure, long, early) }
	if err := p.each(ctx, fmt.Sprintf("%s(FROM %s LIMIT %d)", structures, first, firstRecords), dst, visit); err != nil {
		return err
	}
	early = false
	return p.each(ctx, "SELECT DISTINCT * FROM ("+structures+all+") ORDER BY ALL", dst, visit)
}

// add merges in one row of structures.
func (s *shape) add(structure string, long bool) error {
	if structure == "" {
		return errTooDeep
	}
	return s.read(json.NewDecoder(strings.NewReader(structure)), long, false, 0)
}

func (s *shape) read(d *json.Decoder, long, inArray bool, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	token, err := d.Token()
	if err != nil {
		return err
	}
	switch token {
	case json.Delim('['):
		s.kinds |= arrays
		if s.member == nil {
			s.member = &shape{}
		}
		if err := s.member.read(d, long, true, depth+1); err != nil {
			return err
		}
		_, err = d.Token()
	case json.Delim('{'):
		s.kinds |= objects
		for n := 1; d.More(); n++ {
			key, err := d.Token()
			if err != nil {
				return err
			}
			s.widest = max(s.widest, n)
			if err := s.field(key.(string)).read(d, long, inArray, depth+1); err != nil {
				return err
			}
		}
		if len(s.keys) > maxColumns || len(s.keys) > manyKeys && len(s.keys) > 4*s.widest {
			s.becomeMap()
		}
		_, err = d.Token()
	case "NULL":
	case "BOOLEAN":
		s.kinds |= booleans
	case "UBIGINT", "BIGINT", "HUGEINT":
		s.kinds, s.long = s.kinds|integers, s.long || long
	case "DOUBLE":
		s.kinds, s.long = s.kinds|fractions, s.long || long
	case "VARCHAR":
		s.kinds |= texts
	case "JSON":
		s.kinds, s.unsure = s.kinds|objects, s.unsure || inArray
	default:
		err = errors.New("DuckDB reports a kind of JSON value that is not known: " + fmt.Sprint(token))
	}
	return err
}

func (s *shape) field(key string) *shape {
	if s.values != nil {
		return s.values
	}
	if s.fields[key] == nil {
		if s.fields == nil {
			s.fields = map[string]*shape{}
		}
		s.keys, s.fields[key] = append(s.keys, key), &shape{}
	}
	return s.fields[key]
}

func (s *shape) becomeMap() {
	if s.values == nil {
		s.values = &shape{}
	}
	for _, key := range s.keys {
		s.values.merge(s.fields[key])
	}
	s.keys, s.fields = nil, nil
}

func (s *shape) merge(other *shape) {
	s.kinds, s.long, s.unsure = s.kinds|other.kinds, s.long || other.long, s.unsure || other.unsure
	s.widest = max(s.widest, other.widest)
	for _, key := range other.keys {
		s.field(key).merge(other.fields[key])
	}
	if other.values != nil || len(s.keys) > maxColumns {
		s.becomeMap()
	}
	if other.values != nil {
		s.values.merge(other.values)
	}
	if other.member != nil {
		if s.member == nil {
			s.member = &shape{}
		}
		s.member.merge(other.member)
	}
}

// mixed reports whether the values are of kinds that no one type holds.
func (s *shape) mixed() bool {
	k := s.kinds
	if k&integers != 0 {
		k &^= fractions
	}
	return k&mixture != 0 || k&(k-1) != 0
}
