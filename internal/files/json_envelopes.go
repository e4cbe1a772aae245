package files

// This file points to rows that lie within paging details or the like. Only the user can say that the rest is no data.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/gen/ducksql"
)

func readWith(pointer string) string {
	return fmt.Sprintf("read them with engine.Records(%q)", pointer)
}

// paged reports an array that has a list of objects among its objects, or returns nil.
func (t *jsonTable) paged() error {
	at := slices.IndexFunc(t.first, func(structure string) bool { return strings.HasPrefix(structure, "[{") })
	if at < 0 || slices.ContainsFunc(t.parts, func(part source.Part) bool { return part.JSON.Framing != source.Array }) {
		return nil
	}
	return faultAt(t.found.path, 0, "the array has both objects and a list of objects; if the rows are in that list, %s",
		readWith(fmt.Sprint("/", at)))
}

// noteEnvelope names the list of the widest objects, if each file is one object.
func (t *jsonTable) noteEnvelope() {
	if t.asked.Records != "" || len(t.first) > len(t.found.files) || len(t.first) == firstRecords {
		return
	}
	var pointer string
	var widest int
	var search func(s *shape, at string)
	search = func(s *shape, at string) {
		switch {
		case s.mixed():
		case s.member == nil:
			for _, key := range s.keys {
				search(s.fields[key], at+ducksql.JSONPointer(key))
			}
		case !s.member.mixed() && len(s.member.keys) > widest:
			pointer, widest = at, len(s.member.keys)
		}
	}
	if search(t.root, ""); pointer != "" && t.parts[0].JSON.Framing != source.Array {
		t.notes.add("a whole file is one row; if the rows are in a list within it, %s", readWith(pointer))
	}
}
