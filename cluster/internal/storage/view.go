package storage

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/internal/files/disk"
)

// View returns one that remembers each folder that the driver has listed, since every question costs a round trip.
func (st *Storage) View(ctx context.Context) disk.View {
	return &view{ctx: ctx, storage: st, known: map[string]*entry{}, listed: map[string][]fs.DirEntry{}}
}

type view struct {
	ctx     context.Context
	storage *Storage
	known   map[string]*entry
	listed  map[string][]fs.DirEntry
}

// entry is an Entry of Entry.java's.
type entry struct {
	Base                        string `json:"name"`
	Bytes                       int64  `json:"size"`
	Milliseconds                int64
	Identity, Real, Failure     string
	Folder, Irregular, ReadOnly bool
	Entries                     []*entry // nil unless the folder was listed
}

func (e *entry) Name() string       { return e.Base }
func (e *entry) Size() int64        { return e.Bytes }
func (e *entry) ModTime() time.Time { return time.UnixMilli(e.Milliseconds) }
func (e *entry) IsDir() bool        { return e.Folder }
func (e *entry) Sys() any           { return nil }

func (e *entry) Mode() fs.FileMode {
	switch {
	case e.Folder:
		return fs.ModeDir | fs.ModePerm
	case e.Irregular:
		return fs.ModeIrregular
	case e.ReadOnly:
		return 0o444
	default:
		return 0o666
	}
}

func (v *view) Stat(p string) (fs.FileInfo, error) {
	e := v.known[p]
	if _, inListing := v.listed[disk.Dir(p)]; e == nil && inListing && p != disk.Dir(p) {
		return nil, pathError("stat", p, "missing")
	}
	if e == nil {
		var err error
		if e, err = callOn[*entry](v.ctx, v.storage, p, operation{Name: "stat"}); err != nil {
			return nil, err
		}
		e.Base, v.known[p] = path.Base(p), e
	}
	if e.Failure != "" {
		return nil, pathError("stat", p, e.Failure)
	}
	return e, nil
}

func (v *view) ReadDir(folder string, further int) ([]fs.DirEntry, error) {
	if _, ok := v.listed[folder]; !ok {
		entries, err := callOn[[]*entry](v.ctx, v.storage, folder, operation{Name: "list", Further: further})
		if err != nil {
			return nil, err
		}
		v.remember(folder, entries)
	}
	return v.listed[folder], nil
}

func (v *view) remember(folder string, entries []*entry) {
	slices.SortFunc(entries, func(a, b *entry) int { return strings.Compare(a.Base, b.Base) })
	listing := make([]fs.DirEntry, len(entries))
	for i, e := range entries {
		p := disk.Join(folder, e.Base)
		if listing[i], v.known[p] = fs.FileInfoToDirEntry(e), e; e.Entries != nil {
			v.remember(p, e.Entries)
		}
	}
	v.listed[folder] = listing
}

func (v *view) Identity(p string) string {
	if e := v.known[p]; e != nil {
		return e.Identity
	}
	return ""
}

func (v *view) Real(p string) string {
	if e, err := v.Stat(p); err == nil && e.(*entry).Real != "" {
		return e.(*entry).Real
	}
	return p
}
