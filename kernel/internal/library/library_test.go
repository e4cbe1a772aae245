package library

import (
	"go/importer"
	"go/token"
	"go/types"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestAgreesWithTheCompiler compares what reflection gives with the toolchain's own export data.
func TestAgreesWithTheCompiler(t *testing.T) {
	lib, compiler := New(token.NewFileSet()), importer.Default()
	for _, path := range []string{"math", "time", "strings", "io", "sort", "unicode/utf8", "encoding/csv"} {
		got, err := lib.Import(path)
		require.NoError(t, err)
		want, err := compiler.Import(path)
		require.NoError(t, err)
		for _, name := range got.Scope().Names() {
			assert.Equal(t, describe(want.Scope().Lookup(name)), describe(got.Scope().Lookup(name)), "%s.%s", path, name)
		}
	}
}

var parameterName = regexp.MustCompile(`([(] ?|, )\w+ `)

func describe(obj types.Object) string {
	text := obj.Type().String()
	switch obj := obj.(type) {
	case *types.Const:
		text += " = " + obj.Val().ExactString()
	case *types.TypeName:
		for _, t := range []types.Type{obj.Type(), types.NewPointer(obj.Type())} {
			for method := range types.NewMethodSet(t).Methods() {
				if method.Obj().Exported() {
					text += "\n" + method.Obj().Name() + " " + method.Type().String()
				}
			}
		}
	}
	return strings.NewReplacer("byte", "uint8", "rune", "int32", "(", "", ")", "").Replace(parameterName.ReplaceAllString(text, "$1"))
}

func TestEveryPackageLoads(t *testing.T) {
	lib := New(token.NewFileSet())
	for _, path := range Paths() {
		pkg, err := lib.Import(path)
		require.NoError(t, err)
		require.NotEmpty(t, pkg.Scope().Names(), path)
	}
	_, err := lib.Import("example.com/absent")
	require.ErrorContains(t, err, "run `wherefore build --with example.com/absent` and start a new kernel\nIt has: archive/tar, ")
	for _, slip := range []string{"json", "encoding/jsn"} {
		_, err = lib.Import(slip)
		require.ErrorContains(t, err, `did you mean "encoding/json"?`)
	}
	for _, path := range []string{"unsafe", "a;b", "internal/abi"} {
		_, err = lib.Import(path)
		require.EqualError(t, err, `cells cannot import "`+path+`"`)
	}
}

func TestEveryFunctionIsDocumented(t *testing.T) {
	lib := New(token.NewFileSet())
	for _, path := range Paths() {
		pkg, err := lib.Import(path)
		require.NoError(t, err)
		docs := Docs(path)
		for _, name := range pkg.Scope().Names() {
			if f, ok := pkg.Scope().Lookup(name).(*types.Func); ok && f.Exported() {
				assert.Contains(t, docs[name].Decl, "func "+name, path)
			}
		}
	}
	assert.Contains(t, Docs("builtin")["append"].Text, "slice")
	assert.Nil(t, Docs("example.com/absent"))
}
