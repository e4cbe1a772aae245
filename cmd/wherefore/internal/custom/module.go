package custom

// This file reads what --with names, and adds it to the kernel's requirements.

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// Module is a module, or the packages at and below a path in one.
type Module struct {
	path, version string
	folder        string        // absolute, or empty if Go is to download it
	file          *modfile.File // the folder's go.mod
}

// Parse reads PATH[@VERSION][=FOLDER].
func Parse(text string) (m Module, err error) {
	name, folder, local := strings.Cut(text, "=")
	name, m.version, _ = strings.Cut(name, "@")
	m.path = strings.TrimSuffix(strings.TrimSuffix(name, "..."), "/")
	if err := module.CheckImportPath(m.path); err != nil || strings.HasPrefix(m.path, ".") {
		return m, fmt.Errorf("--with %s: %q is not an import path, such as github.com/google/uuid; for a module on this machine, write MODULE=FOLDER", text, name)
	}
	if !local {
		return m, nil
	}
	if rest, atHome := strings.CutPrefix(folder, "~/"); atHome { // shells leave the tilde after an equals sign
		folder = filepath.Join(os.Getenv("HOME"), rest)
	}
	if m.folder, err = filepath.Abs(folder); err != nil {
		return m, err
	}
	if m.file, err = readModFile(m.folder); err != nil {
		return m, fmt.Errorf("--with %s: the folder must be the root of a module: %w", text, err)
	}
	if m.file.Module == nil || !strings.HasPrefix(m.path+"/", m.file.Module.Mod.Path+"/") {
		return m, fmt.Errorf("--with %s: the go.mod in %s does not declare that module", text, m.folder)
	}
	return m, nil
}

func readModFile(folder string) (*modfile.File, error) {
	path := filepath.Join(folder, "go.mod")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return modfile.Parse(path, text, nil)
}

// String gives what Parse reads, in a form that holds in any working folder.
func (m Module) String() string {
	text := m.path
	if m.version != "" {
		text += "@" + m.version
	}
	if m.folder != "" {
		text += "=" + m.folder
	}
	return text
}

func (m Module) standard() bool {
	first, _, _ := strings.Cut(m.path, "/")
	return m.folder == "" && !strings.Contains(first, ".")
}

// pattern matches the packages to compile in.
func (m Module) pattern() string {
	if m.standard() {
		return m.path
	}
	return m.path + "/..."
}

// require adds a module in a folder to the kernel's go.mod, with its replacements, which Go would follow only in the main module.
func (m Module) require(kernel *modfile.File) error {
	path := m.file.Module.Mod.Path
	for _, r := range m.file.Replace {
		if r.New.Version == "" && !filepath.IsAbs(r.New.Path) {
			r.New.Path = filepath.Join(m.folder, r.New.Path)
		}
		if err := kernel.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version); err != nil {
			return err
		}
	}
	_, major, _ := module.SplitPathVersion(path)
	if err := kernel.AddRequire(path, cmp.Or(module.PathMajorPrefix(major), "v0")+".0.0"); err != nil {
		return err
	}
	return kernel.AddReplace(path, "", m.folder, "")
}

// requirements returns the kernel's go.mod with the modules that are in folders.
func requirements(source string, modules []Module) ([]byte, error) {
	kernel, err := readModFile(source)
	if err != nil {
		return nil, err
	}
	// What queries and cells mean depends on the exact versions of these, and a module that uses Wherefore gets this one.
	kept := []modfile.Replace{{Old: kernel.Module.Mod, New: module.Version{Path: source}}}
	for _, r := range kernel.Require {
		if strings.HasPrefix(r.Mod.Path, "github.com/duckdb/") || r.Mod.Path == "github.com/traefik/yaegi" {
			kept = append(kept, modfile.Replace{Old: r.Mod, New: r.Mod})
		}
	}
	for _, m := range modules {
		if m.folder != "" {
			if err := m.require(kernel); err != nil {
				return nil, err
			}
		}
	}
	for _, r := range kept {
		if err := kernel.AddReplace(r.Old.Path, "", r.New.Path, r.New.Version); err != nil {
			return nil, err
		}
	}
	kernel.Cleanup()
	return kernel.Format()
}
