package files

// This file lists the files that a glob matches.

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
)

// match expands a pattern below the deepest folder that exists as it is written, brackets and all.
func (l *listing) match() error {
	for l.root != disk.Dir(l.root) {
		if info, err := l.view.Stat(l.root); err == nil && info.IsDir() {
			break
		}
		l.root = disk.Dir(l.root)
	}
	pattern := disk.Below(l.root, l.path)
	further := strings.Count(pattern, "/")
	if strings.Contains(pattern, "**") {
		further = disk.Deep
	}
	_, _ = l.view.ReadDir(l.root, further) // spares a distant disk a request for each folder; the search meets any error
	if err := l.plainFolder(l.root); err != nil {
		return err
	}
	l.stem = filepath.Base(l.root)
	matches, err := doublestar.Glob(searched{l}, pattern, doublestar.WithFailOnIOErrors())
	if err != nil {
		return fmt.Errorf("%s: %w", shown(l.path), err)
	}
	wantsHidden := slices.ContainsFunc(strings.Split(pattern, "/"), hidden)
	plain := map[string]bool{l.root: true}
	for _, match := range matches {
		if match == "." || !wantsHidden && slices.ContainsFunc(strings.Split(match, "/"), hidden) {
			continue
		}
		path := disk.Join(l.root, match)
		if table := abovePartitions(disk.Dir(path)); !plain[table] {
			if err := l.plainFolder(table); err != nil {
				return err
			}
			plain[table] = true
		}
		if err := l.add(path); err != nil {
			return err
		}
	}
	if len(l.files) == 0 {
		return fmt.Errorf("%s matches nothing: %w", shown(l.path), fs.ErrNotExist)
	}
	return nil
}

// searched is a folder as a pattern's search needs it, which opens no file.
type searched struct{ *listing }

func (searched) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (s searched) Stat(name string) (fs.FileInfo, error) { return s.view.Stat(disk.Join(s.root, name)) }

func (s searched) ReadDir(name string) ([]fs.DirEntry, error) {
	folder := disk.Join(s.root, name)
	if s.loops(folder) {
		return nil, nil
	}
	return s.view.ReadDir(folder, 0)
}
