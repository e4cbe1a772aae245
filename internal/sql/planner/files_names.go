package planner

// This file gives the columns of a file in FROM the names and the order that DuckDB gives them, and adds those that its path stands for.

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// duckNames names a table's columns. One that a CSV file does not name is numbered from column0, and a second a is a_1.
func duckNames(file *source.File) []string {
	renamed := map[string]string{}
	for _, part := range file.Parts {
		if file.Format != source.CSV {
			break
		}
		cells := slices.DeleteFunc(slices.Clone(part.Columns), inPath)
		columns, seen := make([]plan.Column, len(cells)), map[string]bool{}
		for i, s := range cells {
			switch key := strings.ToLower(s.Key); {
			case key == "":
				columns[i].Name = fmt.Sprintf("column%0*d", len(strconv.Itoa(len(cells)-1)), i)
			case seen[key]:
				columns[i].Name = s.Key
			default:
				columns[i].Name, seen[key] = s.Name, true
			}
		}
		for i, c := range plan.UniqueNames(columns) {
			renamed[cells[i].Name] = c.Name
		}
	}
	return lists.Map(file.Columns, func(c types.Field) string {
		if name, ok := renamed[c.Name]; ok {
			return name
		}
		return c.Name
	})
}

func inPath(s source.Stored) bool { return s.Form == source.InPath }

// withPath ends a table's items with the file's name, if that is wanted, and then the columns that folders such as year=2024 stand
// for, by name. Read takes only the folders below the path, and DuckDB those within it too.
func (r fileRequest) withPath(items []plan.Item, file *source.File, path string) ([]plan.Item, error) {
	var own, folders []plan.Item
	for _, item := range items {
		if slices.ContainsFunc(file.Parts[0].Columns, func(s source.Stored) bool { return inPath(s) && s.Name == item.Name }) {
			folders = append(folders, item)
		} else {
			own = append(own, item)
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(slices.Concat(own, folders), func(item plan.Item) bool { return strings.EqualFold(item.Name, name) })
	}
	if r.filename != "" {
		if has(r.filename) {
			return nil, fmt.Errorf("%s has a column %q already; give the option another name, as in filename = 'path'", path, r.filename)
		}
		own = append(own, plan.Compute(r.filename, plan.Text(spelt(path, file.Paths()[0]))))
	}
	if r.noFolders {
		return own, nil
	}
	fixed, _ := filepath.Split(path[:strings.IndexAny(path+"*", wildcards)])
	for folder := range strings.SplitSeq(fixed, "/") {
		key, escaped, ok := strings.Cut(folder, "=")
		text, err := url.PathUnescape(escaped)
		if !ok || key == "" || err != nil || has(key) {
			continue
		}
		value := plan.Literal(nil, types.Null)
		if t := source.FolderType([]string{text}); t.Kind != types.KindNull {
			if value, err = plan.WrittenCast(plan.OpCast, plan.Text(text), t); err != nil {
				return nil, err
			}
		}
		folders = append(folders, plan.Compute(key, value))
	}
	slices.SortFunc(folders, func(a, b plan.Item) int { return strings.Compare(a.Name, b.Name) })
	return append(own, folders...), nil
}

const wildcards = "*?[{"

// spelt writes the path of a file that a folder or a glob matches as DuckDB does, starting with the pattern's own folders.
func spelt(pattern, path string) string {
	folder := pattern
	if i := strings.IndexAny(pattern, wildcards); i >= 0 {
		folder, _ = filepath.Split(pattern[:i])
	}
	start, err := filepath.Abs(folder)
	switch rest, ok := strings.CutPrefix(path, start); {
	case err != nil || !ok || disk.IsURL(path):
		return path
	case folder == "" || strings.HasSuffix(folder, "/"):
		return folder + strings.TrimPrefix(rest, "/")
	default:
		return folder + rest
	}
}
