package dbt

// This file leads from a node's compiled SQL to its file, as long as that is what dbt compiled.

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/dbt/jinja"
	"github.com/wherefore-kernel/wherefore/internal/dbt/manifest"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// file is that of a model or a singular test.
type file struct {
	manifest *manifest.Manifest
	node     *manifest.Node
	compiled string
	tags     map[string]string // by the names of the tables that it reads or could

	mu         sync.Mutex
	aligned    *jinja.Map
	seen       fs.FileInfo
	text       string // as it is on disk
	lead, tail string // the space that dbt strips from its ends
	problem    error  // why nothing leads to it
}

var (
	errNoFolder = errors.New("no dbt_project.yml lies above the manifest")
	errMissing  = errors.New("the file cannot be read")
	errChanged  = errors.New("the file has changed since dbt compiled it; run `dbt compile`, and Load the project again")
)

// declared is the patch of a node that YAML declares.
func declared([]lazy.Edit) lazy.Patch { return lazy.Patch{Refusal: jinja.ErrGenerated} }

// look reads the file again if it has been written.
func (f *file) look() {
	f.mu.Lock()
	defer f.mu.Unlock()
	path := f.manifest.OnDisk(f.node)
	info, _ := os.Stat(path)
	if f.node.Generic != nil || unchanged(f.seen, info) {
		return
	}
	data, err := os.ReadFile(path)
	f.seen, f.text, f.problem = info, string(data), nil
	rest := strings.TrimLeftFunc(f.text, jinja.IsSpace)
	code := strings.TrimRightFunc(rest, jinja.IsSpace)
	f.lead, f.tail = f.text[:len(f.text)-len(rest)], rest[len(code):]
	// The project may have been compiled from a checkout that ends its lines in another way.
	unix := strings.NewReplacer("\r\n", "\n").Replace
	switch {
	case path == "":
		f.problem = errNoFolder
	case err != nil:
		f.problem = errMissing
	case unix(code) != unix(strings.TrimFunc(f.node.Raw, jinja.IsSpace)):
		f.problem = errChanged
	default:
		relations := append(lists.Map(f.node.Parents, spelt), spelt(f.node))
		for _, parent := range f.node.Parents {
			if external(parent) {
				relations = append(relations, parent.Relation)
			}
		}
		slices.Sort(relations)
		f.aligned = jinja.Align(code, f.compiled, slices.Compact(relations))
	}
}

func (f *file) place(offset int) (line, column int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.problem != nil || f.aligned == nil {
		return 0, 0
	}
	if line, column = f.aligned.Place(offset); line == 0 {
		return 0, 0
	}
	if line == 1 && column > 0 {
		column += utf8.RuneCountInString(f.lead[strings.LastIndex(f.lead, "\n")+1:])
	}
	return line + strings.Count(f.lead, "\n"), column
}

func (f *file) notes() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch name := f.manifest.File(f.node); {
	case errors.Is(f.problem, errNoFolder):
		return []string{"Lines and patches need the project's files, and no dbt_project.yml lies above the manifest."}
	case errors.Is(f.problem, errMissing):
		return []string{name + " cannot be read, so it has no lines and no patches."}
	case errors.Is(f.problem, errChanged):
		return []string{name + " has changed since dbt compiled it, and is read as it was then. Run `dbt compile`, and Load the project again."}
	default:
		return nil
	}
}

func (f *file) patch(edits []lazy.Edit) lazy.Patch {
	if f.node.Generic != nil {
		return declared(edits)
	}
	f.look()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.problem != nil {
		return lazy.Patch{Refusal: f.problem}
	}
	own := lists.Map(edits, func(e lazy.Edit) jinja.Edit { return jinja.Edit{Start: e.Span.Start, End: e.Span.End, Text: e.Text} })
	code, err := f.aligned.Patch(own, f.tags)
	if err != nil {
		return lazy.Patch{Refusal: err}
	}
	patch := lazy.Patch{Before: f.text, After: f.lead + code + f.tail}
	project, err := filepath.EvalSymlinks(f.manifest.Folder)
	if err != nil {
		return lazy.Patch{Refusal: err}
	}
	path, err := filepath.EvalSymlinks(f.manifest.OnDisk(f.node)) // git follows no link, such as that of a local package
	if err != nil {
		return lazy.Patch{Refusal: err}
	}
	root := repository(project)
	if name, _ := filepath.Rel(root, path); !filepath.IsLocal(name) {
		root = repository(strings.TrimSuffix(path, filepath.FromSlash("/"+f.node.Path)))
		patch.Remarks = []string{fmt.Sprintf("%s lies outside the project's repository; apply its patch in %s.", f.manifest.File(f.node), root)}
	} else if own, _ := filepath.Rel(project, path); !filepath.IsLocal(own) {
		patch.Remarks = []string{f.manifest.File(f.node) + " lies outside the project's folder; apply its patch at the top of the repository."}
	} else if f.node.Package != f.manifest.Project && filepath.ToSlash(own) == f.manifest.File(f.node) {
		patch.Remarks = []string{fmt.Sprintf("%s belongs to the package %s, so `dbt deps` will undo the patch.", f.node.Short, f.node.Package)}
	}
	name, err := filepath.Rel(root, path)
	patch.Path, patch.Refusal = filepath.ToSlash(name), err
	return patch
}

// repository returns the folder from which git names the files in a folder: the top of its repository, or else itself.
func repository(folder string) string {
	for top := folder; ; top = filepath.Dir(top) {
		if _, err := os.Stat(filepath.Join(top, ".git")); err == nil {
			return top
		}
		if top == filepath.Dir(top) {
			return folder
		}
	}
}
