package cell

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/wherefore-kernel/wherefore/kernel/internal/library"
)

// program is declarations, a line "---", and statements. Its packages are imported for it.
type program struct{ name, imports, decls, stmts string }

// TestAgainstGo runs each program of testdata/programs under `go run`, and then in the kernel both as notebook cells
// and as a pasted program, where its variables are local.
func TestAgainstGo(t *testing.T) {
	programs := readPrograms(t)
	want := goRun(t, programs)
	for i, p := range programs {
		t.Run(p.name, func(t *testing.T) {
			require.NotEmpty(t, want[i], "the program prints nothing")
			n := newNotebook(t)
			n.must(p.imports + p.decls)
			require.Equal(t, want[i], n.must(p.stmts+"\nvar _ int"), "as cells")
			require.Equal(t, want[i], newNotebook(t).must(p.source("main", "main")), "as a program")
		})
	}
}

func (p program) source(pkg, entry string) string {
	return fmt.Sprintf("package %s\n%s%s\nfunc %s() {\n%s}\n", pkg, p.imports, p.decls, entry, p.stmts)
}

func readPrograms(t *testing.T) (programs []program) {
	paths, err := filepath.Glob("testdata/programs/*.txtar")
	require.NoError(t, err)
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		require.NoError(t, err)
		for _, file := range archive.Files {
			p := program{name: strings.TrimSuffix(filepath.Base(path), ".txtar") + "/" + file.Name}
			var found bool
			if p.decls, p.stmts, found = strings.Cut(string(file.Data), "\n---\n"); !found {
				p.decls, p.stmts = "", p.decls
			}
			p.imports = importsOf(t, p)
			programs = append(programs, p)
		}
	}
	return programs
}

func importsOf(t *testing.T, p program) (imports string) {
	file, err := parser.ParseFile(token.NewFileSet(), p.name, p.source("main", "main"), parser.SkipObjectResolution)
	require.NoError(t, err)
	qualifiers := map[string]bool{}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			qualifiers[fmt.Sprint(selector.X)] = true
		}
	}
	for _, path := range library.Paths() {
		if qualifiers[filepath.Base(path)] && path != "crypto/rand" {
			imports += fmt.Sprintf("import %q\n", path)
		}
	}
	return imports
}

// goRun returns what each program prints when it is compiled. They are packages of one binary, to link only once.
func goRun(t *testing.T, programs []program) []string {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	var imports, calls string
	for i, p := range programs {
		pkg := fmt.Sprint("program", i)
		write(pkg+"/"+filepath.Base(p.name)+"_.go", p.source(pkg, "Main"))
		imports += fmt.Sprintf("import %q\n", "programs/"+pkg)
		calls += fmt.Sprintf("%s.Main()\nfmt.Print(\"\\x00\")\n", pkg)
	}
	write("go.mod", "module programs\ngo 1.26\n")
	write("main.go", fmt.Sprintf("package main\nimport \"fmt\"\n%sfunc main() {\n%s}\n", imports, calls))

	cmd := exec.Command("go", "run", "-trimpath", ".")
	var log strings.Builder
	cmd.Dir, cmd.Stderr = dir, &log
	out, err := cmd.Output()
	require.NoError(t, err, log.String())
	return strings.Split(regexp.MustCompile(`(programs/)?program\d+\.`).ReplaceAllString(string(out), "main."), "\x00")
}
