package attribute

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/nearest"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/source"
	"github.com/wherefore-kernel/wherefore/internal/syntax"
)

// Give adds a group of attributes that may stand for each other.
func (f *Finder) Give(names []string) error {
	if len(names) < 2 {
		return fmt.Errorf("a group needs at least two attributes")
	}
	group := map[key]bool{}
	for _, name := range names {
		attributes, err := f.resolve(name)
		if err != nil {
			return err
		}
		for _, a := range attributes {
			group[a.key()] = true
		}
	}
	f.groups = append(f.groups, group)
	return nil
}

func (f *Finder) given(a, b Attribute) bool {
	return slices.ContainsFunc(f.groups, func(group map[key]bool) bool { return group[a.key()] && group[b.key()] })
}

// resolve finds an attribute by its path, by its path with a table in front, or by an unambiguous end of its path. A
// whole path that several inputs have means it in each.
func (f *Finder) resolve(name string) ([]Attribute, error) {
	wanted := name
	if text, err := syntax.Scan(name, 0); err == nil {
		if steps, ok := text.Path(); ok {
			wanted = strings.Join(steps, ".")
		}
	}
	wanted = strings.ToLower(wanted)
	var whole, ends []Attribute
	var known []string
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
	switch {
	case len(whole) > 0:
		return whole, nil
	case len(ends) == 0:
		return nil, fmt.Errorf("no input has the attribute %q%s", name, nearest.Hint(name, known))
	}
	for _, other := range ends {
		if other.String() != ends[0].String() {
			return nil, fmt.Errorf("%q is ambiguous; write %s or %s", name, ends[0], other)
		}
	}
	return ends, nil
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
