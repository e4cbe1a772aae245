package cell

import (
	"fmt"
	"go/token"
	"go/types"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// declareForeign gives cells a function as if `wherefore build` had added it.
func declareForeign[F any](s *Session, name string, f F) {
	obj := types.NewFunc(token.NoPos, types.NewPackage("example.com/lib", "lib"), name, nil)
	Declare[F](s, name)(s.Machine().CompiledFunc(obj, reflect.ValueOf(f)).Interface().(F))
}

// Point is a struct of such a package.
type Point struct{ Value any }

func TestAddedPackagesAndTheTypesOfCells(t *testing.T) {
	n := newNotebook(t)
	declareForeign(n.Session, "encode", func(x any) string { text, _ := yaml.Marshal(x); return string(text) })
	declareForeign(n.Session, "decode", func(text string, x any) error { return yaml.Unmarshal([]byte(text), x) })
	declareForeign(n.Session, "keep", func(x any) any { return x })
	declareForeign(n.Session, "stamp", func(m map[string]any) { m["stamp"] = 1 })
	declareForeign(n.Session, "plot", func(p []Point) string { return fmt.Sprintf("%T", p[0].Value) })
	Declare[[]Point](n.Session, "points")(make([]Point, 1))
	n.must("type P struct{ A int; b bool }\nfunc (P) event() {}\ntype C float64\ntype Env struct{ Body any }\ntype On struct{}\ntype Off struct{}")
	for code, want := range map[string]string{
		"encode(&Env{P{A: 1}})":                         "body:\n    a: 1\n",
		"encode(&map[string]any{`c`: C(2)})":            "c: 2\n",
		"var p P; decode(`a: 3`, &p); p.A":              "3",
		"points[0].Value = C(1); plot(points)":          "float64",
		"keep(P{1, true}).(P).b":                        "true",
		"q := &P{}; keep(q).(*P) == q":                  "true",
		"keep([]any{P{A: 4}}).([]any)[0].(P).A":         "4",
		"keep(P{A: 1}) == P{A: 1}":                      "true",
		"_, ok := keep(P{}).(interface{ event() }); ok": "true",
		"_, ok := keep(P{}).(Env); ok":                  "false",
	} {
		require.Equal(t, want, n.must(code), code)
	}
	for code, want := range map[string]string{
		"_, ok := keep(C(1)).(C)":                "cannot tell whether this value is a main.C",
		"keep(Off{}); _, ok := keep(On{}).(Off)": "cannot tell whether this value is a main.Off",
		"encode(map[any]int{C(1): 2})":           "lib.encode cannot take a map whose key",
		"stamp(map[string]any{`p`: P{}})":        "lib.stamp cannot change a value",
		"decode(`body: 1`, &Env{C(2)})":          "lib.decode cannot change a value",
	} {
		got := n.run(code)
		require.NotNil(t, got.err, code)
		require.Contains(t, got.err.Message, want)
	}
	n.must("type P struct{ A int; b bool }")
	require.Equal(t, "5", n.must("keep(P{A: 5}).(P).A"))
}
