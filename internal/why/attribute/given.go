package attribute

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/syntax"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// ErrUnknown is the error for a group of which no input has any attribute.
var ErrUnknown = errors.New("the query's inputs have none of these attributes")

// Give adds a group of attributes that may stand for each other.
func (f *Finder) Give(names []string) error {
	if len(names) < 2 {
		return errors.New("a group needs at least two attributes")
	}
	group := map[key]bool{}
	var unknown error
	for _, name := range names {
		attributes, known, err := f.resolve(name)
		if err != nil {
			return err
		}
		if len(attributes) == 0 && unknown == nil {
			unknown = fmt.Errorf("no input has the attribute %q%s", name, nearest.Hint(name, known))
		}
		for _, a := range attributes {
			group[a.key()] = true
		}
	}
	if len(group) == 0 {
		return ErrUnknown
	}
	if unknown != nil {
		return unknown
	}
	f.groups = append(f.groups, group)
	return nil
}

func (f *Finder) given(a, b Attribute) bool {
	return slices.ContainsFunc(f.groups, func(group map[key]bool) bool { return group[a.key()] && group[b.key()] })
}

// resolve finds an attribute by its path, by its path with a table in front, or by an unambiguous end of its path. A
// whole path that several inputs have means it in each. It also returns all the paths that there are.
func (f *Finder) resolve(name string) (found []Attribute, known []string, err error) {
	wanted := name
	if text, err := syntax.Scan(name, 0); err == nil {
		if steps, ok := text.Path(); ok {
			wanted = strings.Join(steps, ".")
		}
	}
	wanted = strings.ToLower(wanted)
	var whole, ends []Attribute
	tables := f.tables()
	for _, scan := range f.scans {
		for _, a := range attributesOf(scan) {
			if a.Path[len(a.Path)-1] == members {
				continue
			}
			known = append(known, a.String())
			path := strings.ToLower(a.String())
			table, qualified := strings.CutSuffix(wanted, "."+path)
			switch {
			case path == wanted || qualified && tables[scan.Source][table]:
				whole = append(whole, a)
			case strings.HasSuffix(path, "."+wanted):
				ends = append(ends, a)
			}
		}
	}
	if len(whole) > 0 {
		return whole, known, nil
	}
	for _, other := range ends {
		if other.String() != ends[0].String() {
			return nil, nil, fmt.Errorf("%q is ambiguous; write %s or %s", name, ends[0], other)
		}
	}
	return ends, known, nil
}

// tables gives, in lower case, the names under which the query knows each source.
func (f *Finder) tables() map[source.Source]map[string]bool {
	names := map[source.Source]map[string]bool{}
	for _, scan := range f.scans {
		names[scan.Source] = map[string]bool{}
	}
	for node := range plan.Nodes(f.root) {
		for _, c := range node.Columns() {
			if c.Table == "" {
				continue
			}
			for _, a := range f.origins(c.Ref()) {
				names[a.Scan.Source][strings.ToLower(c.Table)] = true
			}
		}
	}
	return names
}
