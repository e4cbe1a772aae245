package files

// This file makes columns of folders such as year=2024.

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// addFolderColumns adds the columns that folders such as year=2024 stand for, to the parts that lack them. Only
// folders below the one that the user named count.
func (p *probe) addFolderColumns(parts []source.Part) error {
	var keys []string
	values := map[string][]string{}
	for _, path := range p.found.files {
		for folder := range strings.SplitSeq(strings.TrimPrefix(disk.Dir(path), p.found.root), string(filepath.Separator)) {
			key, escaped, ok := strings.Cut(folder, "=")
			if !ok || key == "" {
				continue
			}
			value, err := url.PathUnescape(escaped)
			if err != nil {
				return faultAt(path, 0, "the folder name %q has a %% that starts no escape; write it as %%25", folder)
			}
			if !utf8.ValidString(value) {
				return faultAt(path, 0, "the folder name %q does not spell UTF-8 text; rename it", folder)
			}
			if values[key] == nil {
				if i := slices.IndexFunc(keys, func(other string) bool { return strings.EqualFold(other, key) }); i >= 0 {
					return faultAt(path, 0, "some folders start with %s= and others with %s=; rename them to agree", keys[i], key)
				}
				keys = append(keys, key)
			}
			values[key] = append(values[key], value)
		}
	}
	for _, key := range keys {
		// A scan looks for the key in the whole path.
		folder := string(filepath.Separator) + key + "="
		for _, path := range p.found.files {
			if dir := disk.Dir(path); strings.Contains(p.found.root, folder) && strings.LastIndex(dir, folder) < len(p.found.root) {
				return faultAt(path, 0, "a folder above the table starts with %s=, as do some within it, but none that has "+
					"this file; read the file apart", key)
			}
		}
		s := source.Stored{
			Name: key, Key: key, Type: source.FolderType(values[key]),
			Form: source.InPath, Spelling: source.Spelling{NullWords: []string{"", source.HiveNull}},
		}
		for i, part := range parts {
			if !slices.ContainsFunc(part.Columns, func(c source.Stored) bool { return strings.EqualFold(c.Name, key) }) {
				parts[i].Columns = append(slices.Clip(part.Columns), s)
				p.notes.about(key, "taken from the names of the folders")
			} else {
				p.notes.about(key, "taken from the files, and not from the names of the folders")
			}
		}
	}
	return nil
}
