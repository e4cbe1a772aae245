package main

// This file writes the tables of the packages that `wherefore build` adds, and reports what cells cannot use of them.

import (
	"encoding/json"
	"fmt"
	"go/format"
	"go/types"
	"io"
	"os"
	"slices"
	"strings"
)

const addedFile = "kernel/internal/library/added_gen.go"

// listed is what `go list` says of a package.
type listed struct {
	ImportPath, Name, Export string
	GoFiles, CgoFiles        []string
	Error                    *struct{ Err string }
	DepsErrors               []struct{ Err string }
}

// fault says why a package cannot be compiled, or nothing.
func (p listed) fault() string {
	switch {
	case p.Error != nil:
		return strings.Join(strings.Fields(p.Error.Err), " ")
	case len(p.DepsErrors) > 0:
		return strings.Join(strings.Fields(p.DepsErrors[0].Err), " ")
	case p.Export == "":
		return "it has no compiled form"
	default:
		return ""
	}
}

// importable lists the packages of a pattern that are meant for other modules.
func importable(pattern string) (packages []listed, err error) {
	listing, err := goCommand("list", "-e", "-export", "-json=ImportPath,Name,Export,GoFiles,CgoFiles,Error,DepsErrors", pattern)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		onlyTests := p.Error == nil && len(p.GoFiles)+len(p.CgoFiles) == 0
		if p.Name != "main" && !onlyTests && !slices.Contains(strings.Split(p.ImportPath, "/"), "internal") {
			packages = append(packages, p)
		}
	}
	return packages, nil
}

// add takes pairs of a pattern and the value of --with that it came from. It runs in the module's root.
func add(pairs []string, report io.Writer) error {
	var with, paths []string
	had, broken := slices.Concat(standard, generic, productPaths()), map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		packages, err := importable(pair[0])
		if err != nil {
			return err
		}
		usable := false
		for _, p := range packages {
			if fault := p.fault(); fault != "" {
				broken[p.ImportPath] = fault
				fmt.Fprintf(report, "Left out %s: %s\n", p.ImportPath, fault)
			} else if usable = true; !slices.Contains(had, p.ImportPath) && !slices.Contains(paths, p.ImportPath) {
				paths = append(paths, p.ImportPath)
			}
		}
		if with = append(with, pair[1]); !usable {
			return fmt.Errorf("%s has no package that can be imported", pair[1])
		}
	}
	if len(paths) == 0 {
		return fmt.Errorf("cells can import %s already", strings.Join(with, " and "))
	}
	packages, err := load(paths)
	if err != nil {
		return err
	}
	all, err := readDocs(paths)
	if err != nil {
		return err
	}
	texts := map[string]string{}
	for _, pkg := range packages {
		text, err := json.Marshal(all[pkg.Path()])
		if err != nil {
			return err
		}
		texts[pkg.Path()] = string(text)
		fmt.Fprintln(report, "Added", pkg.Path()+without(pkg))
	}
	// The tables' imports are numbered, since a package could have the name of something in the library.
	text := write("addedTables", packages, func(i int, _ *types.Package) string { return fmt.Sprint("added", i) })
	if text, err = format.Source(fmt.Appendf(text, "\nfunc init() { added = additions{%#v, addedTables(), %#v, %#v} }\n", with, texts, broken)); err != nil {
		return err
	}
	return os.WriteFile(addedFile, text, 0o644)
}

// without names what cells cannot use of a package.
func without(pkg *types.Package) string {
	names := slices.DeleteFunc(pkg.Scope().Names(), func(name string) bool {
		obj := pkg.Scope().Lookup(name)
		return !obj.Exported() || !isGeneric(obj)
	})
	if len(names) == 0 {
		return ""
	}
	return ", without what is generic: " + strings.Join(names, ", ")
}
