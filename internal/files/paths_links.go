package files

// This file keeps a listing from having the same rows under two names.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
)

// loops reports whether a folder below the root is a link back to one that the search came through, or to one above that.
func (l *listing) loops(folder string) bool {
	real := l.view.Real(folder)
	for folder != l.root && folder != disk.Dir(folder) {
		folder = disk.Dir(folder)
		for above := l.view.Real(folder); ; above = disk.Dir(above) {
			if above == real {
				return true
			} else if above == disk.Dir(above) {
				break
			}
		}
	}
	return false
}

// keepOneName drops the further names that links give a file. The name that stays has the most folders such as year=2024,
// or else goes through no link, or else comes first.
func (l *listing) keepOneName() {
	root := l.view.Real(l.root)
	reals, best := make(map[string]string, len(l.files)), make(map[string]string, len(l.files))
	rank := func(path string) int {
		below := disk.Below(l.root, path)
		n := 2 * strings.Count(disk.Dir(below), "=")
		if reals[path] == disk.Join(root, below) {
			n++
		}
		return n
	}
	for _, path := range l.files {
		reals[path] = l.view.Real(path)
		if other := best[reals[path]]; other == "" || rank(path) > rank(other) {
			best[reals[path]] = path
		}
	}
	l.files = slices.DeleteFunc(l.files, func(path string) bool {
		again := best[reals[path]] != path
		if again {
			l.again = append(l.again, disk.Below(l.root, path))
		}
		return again
	})
}

// checkTwins refuses a file beside a compressed form of it, which may or may not have the same rows.
func (l *listing) checkTwins() error {
	first := map[string]string{}
	for _, path := range l.files {
		plain, _ := source.CutCompression(path)
		if twin, both := first[plain]; both {
			return fmt.Errorf("%s lies beside %s, so its rows would come twice; remove one, or read one kind with a pattern such as *%s",
				shown(twin), shown(path), cmp.Or(filepath.Ext(twin), filepath.Ext(path)))
		}
		first[plain] = path
	}
	return nil
}
