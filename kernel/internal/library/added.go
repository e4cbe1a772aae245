package library

// This file serves the packages that `wherefore build` adds. It writes added_gen.go in its own copy of the source.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// additions is what a kernel has beyond the built-in packages.
type additions struct {
	with   []string // the values of --with
	tables []table
	docs   map[string]string // JSON, by path
	broken map[string]string // why a package is left out, by path
}

var added additions

// Familiar reports whether a package is one of Wherefore's, or built in. Of others it is not known what they do with a value.
func Familiar(path string) bool {
	return strings.HasPrefix(path, "github.com/wherefore-kernel/wherefore/") || slices.ContainsFunc(standard(), func(t table) bool { return t.path == path })
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// notBuiltIn says how to get a package that the kernel lacks.
func notBuiltIn(path string) error {
	if why := added.broken[path]; why != "" {
		return fmt.Errorf("package %q was left out of the kernel: %s", path, why)
	}
	if path == "C" || path == "unsafe" || module.CheckImportPath(path) != nil || slices.Contains(strings.Split(path, "/"), "internal") {
		return fmt.Errorf("cells cannot import %q", path)
	}
	command := "wherefore build"
	for _, with := range append(slices.Clone(added.with), path) {
		if !plainWord.MatchString(with) {
			with = "'" + strings.ReplaceAll(with, "'", `'\''`) + "'"
		}
		command += " --with " + with
	}
	advice := "to add it"
	if near, _ := nearest.Name(path, Paths()); near != "" || ByName()[path] != "" {
		advice = fmt.Sprintf("did you mean %q? If not", cmp.Or(ByName()[path], near))
	}
	return fmt.Errorf("package %q is not built into the kernel; %s, run `%s` and start a new kernel\nIt has: %s",
		path, advice, command, strings.Join(Paths(), ", "))
}
