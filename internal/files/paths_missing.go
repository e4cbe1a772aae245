package files

// This file says which file was probably meant by a path that leads to none.

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// The search for a file in other folders goes so many steps from where it starts, and stops after so many folders or names.
const (
	nearbySteps   = 3
	nearbyFolders = 300
	remoteFolders = 15 // on a cluster, where each is a request
	nearbyNames   = 30_000
)

// toolFolders hold many files, and none of the user's data.
var toolFolders = []string{"node_modules", "site-packages", "venv", "vendor", "dbt_packages"}

func missing(view disk.View, path string) error {
	entries, _ := view.ReadDir(disk.Dir(path), 0) // without the folder there is just no hint
	name, near := nearest.Name(filepath.Base(path), lists.Map(entries, fs.DirEntry.Name))
	if near && strings.EqualFold(name, filepath.Base(path)) {
		return fmt.Errorf("%s: %w; did you mean %q?", shown(path), fs.ErrNotExist, name)
	}
	if found := nearby(view, path); found != nil {
		return fmt.Errorf("%s: %w; did you mean %s?", shown(path), fs.ErrNotExist, strings.Join(found, " or "))
	}
	if near {
		return fmt.Errorf("%s: %w; did you mean %q?", shown(path), fs.ErrNotExist, name)
	}
	return fmt.Errorf("%s: %w", shown(path), fs.ErrNotExist)
}

// nearby gives, in quotes, the paths of the nearest few files that have the name which a path ends in. It looks below the last folder
// of the path that exists. For a path within the working folder it looks below that too, and below the one above it.
func nearby(view disk.View, path string) (found []string) {
	if disk.IsURL(path) {
		return nil
	}
	start := filepath.Dir(path)
	for _, err := view.Stat(start); err != nil && start != filepath.Dir(start); _, err = view.Stat(start) {
		start = filepath.Dir(start)
	}
	level := []string{start}
	working, err := os.Getwd()
	within := err == nil && shown(path) != path
	if within {
		level = append(level, working)
	}
	seen, names, most := map[string]bool{}, 0, nearbyFolders
	if !disk.IsLocal(view) {
		most = remoteFolders
	}
	for step := 0; step <= nearbySteps && found == nil; step++ {
		var next []string
		for _, folder := range level {
			if seen[folder] || folder == filepath.Dir(folder) || len(seen) >= most || names >= nearbyNames {
				continue
			}
			entries, _ := view.ReadDir(folder, 0) // a folder that cannot be read has nothing to offer
			seen[folder], names = true, names+len(entries)
			for _, e := range entries {
				if other := filepath.Join(folder, e.Name()); strings.EqualFold(e.Name(), filepath.Base(path)) && other != path {
					if relative, err := filepath.Rel(working, other); err == nil && within {
						other = relative
					}
					found = append(found, fmt.Sprintf("%q", other))
				} else if e.IsDir() && !hidden(e.Name()) && !slices.Contains(toolFolders, e.Name()) {
					next = append(next, other)
				}
			}
		}
		if level = next; step == 0 && within {
			level = append(level, filepath.Dir(working))
		}
	}
	return found[:min(len(found), 3)]
}
