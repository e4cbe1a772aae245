// Package library serves the packages that cells can import: their types to the checker, and their values to the
// interpreter.
//
// A compiled package is a generated table of names. Its types are read by reflection from the binary itself, so they
// cannot disagree with the code, and nothing depends on a toolchain or its export format. Generic code has no
// compiled form, so the generic packages are served from the Go files under source/.
//
// Read library.go first, then reflect.go.
package library

//go:generate go run ./generate

import (
	"embed"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/types/typeutil"
)

//go:embed source/cmp/cmp.go source/iter/iter.go source/maps/maps.go source/slices/slices.go
var sources embed.FS

var sourcePaths = []string{"cmp", "iter", "maps", "slices"}

// Func is a function that exists as checked source.
type Func struct {
	Decl      *ast.FuncDecl
	Signature *types.Signature // the one whose parameters the body uses
	Info      *types.Info
}

// Library is one session's view of the importable packages. It is safe for concurrent use.
type Library struct {
	fset *token.FileSet

	mu       sync.Mutex
	packages map[string]*types.Package
	values   map[types.Object]reflect.Value
	funcs    map[*types.Func]*Func
	generics map[string]bool

	converted map[reflect.Type]types.Type
	compiled  typeutil.Map // the way back, for named types, structs and interfaces
	concrete  []reflect.Type
	sealed    []reflect.Type
}

// New returns a library that parses its sources into fset.
func New(fset *token.FileSet) *Library {
	return &Library{
		fset:      fset,
		packages:  map[string]*types.Package{},
		values:    map[types.Object]reflect.Value{},
		funcs:     map[*types.Func]*Func{},
		generics:  map[string]bool{},
		converted: map[reflect.Type]types.Type{},
	}
}

// Preimported returns the paths of the packages that a cell need not import.
func Preimported() []string {
	paths := []string{"fmt"}
	for _, t := range product() {
		paths = append(paths, t.path)
	}
	return paths
}

// Paths returns the paths of all importable packages, in order.
func Paths() []string {
	paths := slices.Clone(sourcePaths)
	for _, t := range tables() {
		paths = append(paths, t.path)
	}
	slices.Sort(paths)
	return paths
}

// ByName returns the path of the package that each name most likely means.
func ByName() map[string]string {
	paths := map[string]string{}
	for _, name := range sourcePaths {
		paths[name] = name
	}
	for _, t := range tables() {
		if !strings.HasPrefix(t.path, paths[t.name]+"/") { // math/rand/v2 does not displace math/rand
			paths[t.name] = t.path
		}
	}
	return paths
}

func tables() []table { return slices.Concat(added.tables, standard(), product()) }

// Import returns a package, or an error that says how to add it.
func (l *Library) Import(path string) (*types.Package, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.load(path)
}

func (l *Library) load(path string) (*types.Package, error) {
	if pkg := l.packages[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	if slices.Contains(sourcePaths, path) {
		return l.loadSource(path)
	}
	for _, t := range tables() {
		if t.path == path {
			pkg := l.pkg(t.path, t.name)
			for _, add := range t.symbols() {
				add(l, pkg)
			}
			pkg.MarkComplete()
			return pkg, nil
		}
	}
	return nil, notBuiltIn(path)
}

// pkg returns the one Package for a path. It stays empty unless it is imported.
func (l *Library) pkg(path, name string) *types.Package {
	if l.packages[path] == nil {
		l.packages[path] = types.NewPackage(path, name)
	}
	return l.packages[path]
}

type importerFunc func(string) (*types.Package, error)

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path) }

func (l *Library) loadSource(name string) (*types.Package, error) {
	filename := path.Join("source", name, name+".go")
	text, err := sources.ReadFile(filename)
	if err != nil {
		return nil, err
	}
	file, err := parser.ParseFile(l.fset, filename, text, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	info, pkg := NewInfo(), l.pkg(name, name)
	config := &types.Config{Importer: importerFunc(l.load)}
	if err := types.NewChecker(config, l.fset, pkg, info).Files([]*ast.File{file}); err != nil {
		return nil, err
	}
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.FuncDecl); ok {
			obj := info.Defs[decl.Name].(*types.Func)
			l.funcs[obj] = &Func{Decl: decl, Signature: obj.Signature(), Info: info}
		}
	}
	return pkg, nil
}

// NewInfo returns an Info that records all that a Func needs.
func NewInfo() *types.Info {
	return &types.Info{
		Types:      map[ast.Expr]types.TypeAndValue{},
		Instances:  map[*ast.Ident]types.Instance{},
		Defs:       map[*ast.Ident]types.Object{},
		Uses:       map[*ast.Ident]types.Object{},
		Implicits:  map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}
}

// Value returns a compiled function, or a pointer to a compiled variable.
func (l *Library) Value(obj types.Object) (reflect.Value, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	v, ok := l.values[obj]
	return v, ok
}

// Source returns a function of a generic package, or nil.
func (l *Library) Source(obj *types.Func) *Func {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.funcs[obj]
}

// LacksGeneric reports whether a name such as "sync.OnceValue" is missing from an imported package for being generic.
func (l *Library) LacksGeneric(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.generics[name] || name == "iter.Pull" || name == "iter.Pull2"
}
