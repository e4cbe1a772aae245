package files

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// maxColumns bounds the columns of a table and the fields of a struct.
const maxColumns = 10_000

// distinctNames makes names that are not empty and differ in more than letter case. The first of its kind keeps its
// name, and no new name takes one that the file uses.
func distinctNames(keys []string) []string {
	names := make([]string, len(keys))
	taken := map[string]bool{}
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	for i, key := range keys {
		if key != "" && !strings.Contains(key, "\x00") && !taken[fold(key)] {
			names[i], taken[fold(key)] = key, true
		}
	}
	last := map[string]int{}
	for i, key := range keys {
		if names[i] != "" {
			continue
		}
		base := strings.ReplaceAll(key, "\x00", `\u0000`)
		if base == "" {
			base = fmt.Sprintf("column%d", i+1)
		}
		name := base
		for taken[fold(name)] {
			last[fold(base)]++
			name = fmt.Sprintf("%s_%d", base, last[fold(base)]+1)
		}
		names[i], taken[fold(name)] = name, true
	}
	return names
}

// checkCases refuses files that spell a name in different cases if one of them tells columns apart by case alone. The T of
// one file would otherwise join the t of a file that has both.
func checkCases(parts []source.Part) error {
	type spelling struct{ key, path string }
	first, clashing := map[string]spelling{}, map[string]bool{}
	for _, part := range parts {
		keys := map[string]string{}
		for _, s := range part.Columns {
			folded := strings.ToLower(s.Key)
			other, twice := keys[folded]
			clashing[folded] = clashing[folded] || twice && other != s.Key || s.Held == source.ClashingNames
			keys[folded] = s.Key
		}
	}
	for _, part := range parts {
		for _, s := range part.Columns {
			name := strings.ToLower(s.Name)
			if earlier, known := first[name]; !known {
				first[name] = spelling{s.Key, part.Paths[0]}
			} else if s.Key != earlier.key && clashing[strings.ToLower(s.Key)] {
				return fmt.Errorf("%q in %s and %q in %s would be one column, though some names differ only in case; "+
					"read them apart, and use Rename and Union", earlier.key, shown(earlier.path), s.Key, shown(part.Paths[0]))
			}
		}
	}
	return nil
}

// unite matches the columns of the parts by name, and finds the type that holds each.
func (p *probe) unite(parts []source.Part) ([]types.Field, error) {
	if err := checkCases(parts); err != nil {
		return nil, err
	}
	var columns []types.Field
	var firstIn []string // the file that brought each column
	var partsWith []int
	index := map[string]int{}
	for _, part := range parts {
		for _, s := range part.Columns {
			if s.Name == "" {
				continue
			}
			i, known := index[strings.ToLower(s.Name)]
			if !known {
				index[strings.ToLower(s.Name)] = len(columns)
				columns = append(columns, types.Field{Name: s.Name, Type: s.Type})
				firstIn, partsWith = append(firstIn, part.Paths[0]), append(partsWith, 1)
				continue
			}
			t, ok := types.Common(columns[i].Type, s.Type)
			if !ok {
				return nil, fmt.Errorf("column %q is %s in %s but %s in %s; read them apart, cast one and use Union",
					s.Name, columns[i].Type, shown(firstIn[i]), s.Type, shown(part.Paths[0]))
			}
			if !s.Type.Equal(columns[i].Type) {
				p.notes.about(columns[i].Name, "of different types in different files, and read as the widest")
			}
			columns[i].Type = t
			partsWith[i]++
		}
	}
	for i, c := range columns {
		if partsWith[i] < len(parts) {
			p.notes.about(c.Name, "missing from some of the files, and NULL in their rows")
		}
	}
	if len(columns) == 0 {
		return nil, faultAt(p.found.path, 0, "there are no columns to read")
	}
	return columns, nil
}
