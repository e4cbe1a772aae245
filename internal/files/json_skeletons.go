package files

// This file strips JSON records of their data, so that DuckDB need find the structure of only the few that then differ.

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
)

// skeletonBytes bounds the different skeletons of a thread. Past it, DuckDB finds the structure of every record.
const skeletonBytes = 8 << 20

var errVaried = errors.New("the records have too many structures")

// skeletons returns a table expression with the same rows of structures as that of the records, and mostly far fewer records.
func (e embedded) skeletons(ctx context.Context, records string) (string, error) {
	if e.stream == nil {
		return records, nil
	}
	type thread struct {
		stripper
		seen  map[string]bool
		bytes int
	}
	var threads eachThread[thread]
	err := e.stream(ctx, "SELECT CAST(0 AS BIGINT), coalesce(CAST(json AS VARCHAR), 'null') FROM "+records, 1, func(b Batch) (err error) {
		threads.use(func(t *thread) {
			if t.seen == nil {
				t.seen = map[string]bool{}
			}
			for _, record := range b.Texts[0] {
				if skeleton := t.strip(record); !t.seen[string(skeleton)] {
					if t.bytes += len(skeleton); t.bytes > skeletonBytes {
						err = errVaried
						return
					}
					t.seen[string(skeleton)] = true
				}
			}
		})
		return err
	})
	if errors.Is(err, errVaried) {
		return records, nil
	} else if err != nil {
		return "", err
	}
	all := map[string]bool{}
	for _, t := range threads.idle {
		maps.Copy(all, t.seen)
	}
	return "(SELECT " + listOf(slices.Collect(maps.Keys(all)), `"VARCHAR"`) + " AS json)", nil
}

// stripper makes skeletons, one at a time.
type stripper struct {
	out     []byte
	open    []int // for each object that has not ended -1, and for each array where it starts in members
	members []int // where the members of those arrays start in out
}

// strip takes a record that DuckDB has parsed. It empties the strings, puts one number for all of a kind, and drops the members of an
// array that are like an earlier one. Its result lasts until the next call.
func (s *stripper) strip(record string) []byte {
	s.out, s.open, s.members = s.out[:0], s.open[:0], s.members[:0]
	inArray := func() bool { return len(s.open) > 0 && s.open[len(s.open)-1] >= 0 }
	for i := 0; i < len(record); {
		b, end := record[i], i+1
		switch {
		case b == '"':
			end = stringEnd(record, end)
			if last := len(s.out) - 1; last >= 0 && s.out[last] != ':' && !inArray() {
				s.out = append(s.out, record[i:end]...)
			} else {
				s.out = append(s.out, `""`...)
			}
		case isDigit(b):
			s.out, end = appendNumber(s.out, record, i)
		case b <= ' ':
		case b == '{':
			s.out, s.open = append(s.out, b), append(s.open, -1)
		case b == '[':
			s.out, s.open = append(s.out, b), append(s.open, len(s.members))
			s.members = append(s.members, len(s.out))
		case b == ',' && inArray():
			s.endMember()
		case b == ']' && inArray():
			s.endMember()
			s.out = append(bytes.TrimSuffix(s.out, []byte(",")), b)
			s.members, s.open = s.members[:s.open[len(s.open)-1]], s.open[:len(s.open)-1]
		case b == '}' && len(s.open) > 0:
			s.out, s.open = append(s.out, b), s.open[:len(s.open)-1]
		default:
			s.out = append(s.out, b)
		}
		i = end
	}
	return s.out
}

// endMember puts a comma after the latest member of an array, or drops it if one of the last few is the same.
func (s *stripper) endMember() {
	const few = 16
	starts := s.members[max(s.open[len(s.open)-1], len(s.members)-few):]
	latest := starts[len(starts)-1]
	if latest == len(s.out) {
		return
	}
	s.out = append(s.out, ',')
	for i := range len(starts) - 1 {
		if bytes.Equal(s.out[starts[i]:starts[i+1]], s.out[latest:]) {
			s.out = s.out[:latest]
			return
		}
	}
	s.members = append(s.members, len(s.out))
}

// stringEnd returns what follows the closing quote of a string whose text starts at i.
func stringEnd(record string, i int) int {
	for ; i < len(record) && record[i] != '"'; i++ {
		if record[i] == '\\' {
			i++
		}
	}
	return min(i+1, len(record))
}

// appendNumber writes a number of the same row of structures as the one whose digits start at i, and returns the end of that.
func appendNumber(out []byte, record string, i int) ([]byte, int) {
	whole := digitsEnd(record, i)
	digits := whole
	if whole < len(record) && record[whole] == '.' {
		digits = digitsEnd(record, whole+1)
	}
	end := digits
	if end+1 < len(record) && record[end]|' ' == 'e' {
		end = digitsEnd(record, end+2)
	}
	long := whole-i >= 16
	if !long && digits-i > floatDigits {
		significant := strings.TrimLeft(record[i:digits], "0.")
		long = len(significant)-strings.Count(significant, ".") > floatDigits
	}
	switch {
	case end-digits > len("e+99") || whole-i > 19 || whole-i == 19 && record[i] == '9' || record[i:end] == "0" && i > 0 && record[i-1] == '-':
		return append(out, record[i:end]...), end // at the edge of a type
	case end > whole && long:
		return append(out, "1000000000000000.5"...), end
	case end > whole:
		return append(out, "0.5"...), end
	case long:
		return append(out, "1000000000000000"...), end
	default:
		return append(out, '1'), end
	}
}
