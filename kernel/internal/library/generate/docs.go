package main

// This file gathers declarations and their comments from the source of packages.

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/doc"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// docs is the documentation of one package, as library.Docs returns it.
type docs map[string]entryDoc

type entryDoc struct {
	Decl string `json:",omitempty"`
	Text string `json:",omitempty"`
}

// standardDocs returns an archive with a file for each package, and the licences that their text is under.
func standardDocs() ([]byte, error) {
	all, err := readDocs(slices.Concat(standard, generic, []string{"builtin"}))
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path, d := range all {
		if files[path+".json"], err = json.Marshal(d); err != nil {
			return nil, err
		}
	}
	if files["LICENSE"], err = licences(); err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(name)
		if err == nil {
			_, err = w.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err = archive.Close()
	return packed.Bytes(), err
}

// licences joins those of Go and of each other module that cells can import.
func licences() (text []byte, err error) {
	listing, err := goCommand(append([]string{"list", "-f", "{{with .Module}}{{.Dir}}{{else}}{{.Root}}{{end}}"}, standard...)...)
	if err != nil {
		return nil, err
	}
	var seen []string
	for root := range strings.SplitSeq(listing, "\n") {
		if slices.Contains(seen, root) {
			continue
		}
		one, err := os.ReadFile(filepath.Join(root, "LICENSE"))
		if err != nil {
			return nil, err
		}
		seen, text = append(seen, root), append(append(text, one...), '\n')
	}
	return text, nil
}

// productDocs documents the module's public packages, and the internal types that they give a name to.
func productDocs(module string, packages []*types.Package) ([]byte, error) {
	var paths []string
	aliased := map[string][]string{}
	for _, pkg := range packages {
		paths = append(paths, pkg.Path())
		for _, name := range pkg.Scope().Names() {
			obj, _ := pkg.Scope().Lookup(name).(*types.TypeName)
			if obj == nil || !obj.Exported() {
				continue
			}
			named, ok := types.Unalias(obj.Type()).(*types.Named)
			if ok && named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path(), module+"/") {
				path := named.Obj().Pkg().Path()
				aliased[path] = append(aliased[path], named.Obj().Name())
			}
		}
	}
	all, err := readDocs(slices.AppendSeq(slices.Clone(paths), maps.Keys(aliased)))
	if err != nil {
		return nil, err
	}
	for path, names := range aliased {
		maps.DeleteFunc(all[path], func(key string, _ entryDoc) bool {
			owner, _, _ := strings.Cut(key, ".")
			return !slices.Contains(paths, path) && !slices.Contains(names, owner)
		})
	}
	text, err := json.MarshalIndent(all, "", "\t")
	return append(text, '\n'), err
}

func readDocs(paths []string) (map[string]docs, error) {
	listing, err := goCommand(append([]string{"list", "-f", `{{.ImportPath}}	{{.Dir}}	{{join .GoFiles "\t"}}	{{join .CgoFiles "\t"}}`}, paths...)...)
	if err != nil {
		return nil, err
	}
	all := map[string]docs{}
	for line := range strings.SplitSeq(listing, "\n") {
		fields, fset := strings.FieldsFunc(line, func(r rune) bool { return r == '\t' }), token.NewFileSet()
		var files []*ast.File
		for _, name := range fields[2:] {
			file, err := parser.ParseFile(fset, filepath.Join(fields[1], name), nil, parser.ParseComments)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
		var mode doc.Mode
		if fields[0] == "builtin" {
			mode = doc.AllDecls // its names are in lower case
		}
		pkg, err := doc.NewFromFiles(fset, files, fields[0], mode)
		if err != nil {
			return nil, err
		}
		g := gatherer{fset, pkg, docs{}}
		g.all()
		all[fields[0]] = g.docs
	}
	return all, nil
}

type gatherer struct {
	fset *token.FileSet
	pkg  *doc.Package
	docs docs
}

func (g gatherer) all() {
	g.add("", fmt.Sprintf("package %s // import %q", g.pkg.Name, g.pkg.ImportPath), g.pkg.Doc)
	g.functions("", g.pkg.Funcs)
	g.values(slices.Concat(g.pkg.Consts, g.pkg.Vars))
	for _, t := range g.pkg.Types {
		g.functions("", t.Funcs)
		g.functions(t.Name+".", t.Methods)
		g.values(slices.Concat(t.Consts, t.Vars))
		switch body := t.Decl.Specs[0].(*ast.TypeSpec).Type.(type) {
		case *ast.StructType:
			g.members(t.Name, body.Fields)
		case *ast.InterfaceType:
			g.members(t.Name, body.Methods)
		}
		g.add(t.Name, g.print(t.Decl), t.Doc)
	}
}

func (g gatherer) add(name, decl, comment string) {
	printer := g.pkg.Printer()
	printer.TextWidth = 100
	g.docs[name] = entryDoc{decl, strings.TrimSpace(string(printer.Text(g.pkg.Parser().Parse(comment))))}
}

func (g gatherer) print(node ast.Node) string {
	var b strings.Builder
	_ = format.Node(&b, g.fset, node) // it has just been parsed
	return b.String()
}

func (g gatherer) functions(prefix string, list []*doc.Func) {
	for _, f := range list {
		g.add(prefix+f.Name, g.print(f.Decl), f.Doc)
	}
}

// values leaves declarations out, since the library knows each value's type, and a constant's value.
func (g gatherer) values(list []*doc.Value) {
	for _, group := range list {
		for _, spec := range group.Decl.Specs {
			spec := spec.(*ast.ValueSpec)
			for _, name := range spec.Names {
				comment := spec.Doc.Text() + spec.Comment.Text()
				if comment == "" {
					comment = group.Doc
				}
				g.add(name.Name, "", comment)
			}
		}
	}
}

// members moves the comments of fields and methods from a type's declaration to entries of their own.
func (g gatherer) members(owner string, list *ast.FieldList) {
	for _, field := range list.List {
		for _, name := range field.Names {
			decl := ""
			if _, isFunc := field.Type.(*ast.FuncType); isFunc {
				decl = "func (" + owner + ") " + name.Name + strings.TrimPrefix(g.print(field.Type), "func")
			}
			g.add(owner+"."+name.Name, decl, field.Doc.Text()+field.Comment.Text())
		}
		field.Doc = nil
	}
}
