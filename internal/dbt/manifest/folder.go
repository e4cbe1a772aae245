package manifest

// This file finds the project's folder, and the files of its nodes.

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// findFolder looks for the project above its manifest, and then where dbt ran.
func (m *Manifest) findFolder(manifest string) error {
	manifest, err := filepath.Abs(manifest)
	if err != nil {
		return err
	}
	var folders []string
	for folder := manifest; folder != filepath.Dir(folder); {
		folder = filepath.Dir(folder)
		folders = append(folders, folder)
	}
	for _, n := range m.Nodes {
		if n.Package == m.Project && filepath.IsAbs(n.Root) {
			folders = append(folders, n.Root)
			break
		}
	}
	m.packages = "dbt_packages"
	for _, folder := range folders {
		var project struct {
			Name     string
			Packages string `yaml:"packages-install-path"`
		}
		data, err := os.ReadFile(filepath.Join(folder, "dbt_project.yml"))
		if err != nil {
			continue
		}
		// dbt takes some files that this parser does not, such as one that repeats a key. Those go by the defaults.
		if _ = yaml.Unmarshal(data, &project); project.Name == "" || m.Project == "" || project.Name == m.Project {
			m.Folder, m.Project = folder, cmp.Or(m.Project, project.Name)
			if !strings.Contains(project.Packages, "{{") {
				m.packages = cmp.Or(project.Packages, m.packages)
			}
			break
		}
	}
	m.index()
	return nil
}

// File returns the path of a node's file from the project's folder, with slashes.
func (m *Manifest) File(n *Node) string {
	if n.Package == m.Project || m.Project == "" {
		return n.Path
	}
	return path.Join(filepath.ToSlash(m.packages), n.Package, n.Path)
}

// OnDisk returns the path at which a node's file is read, or nothing if the project's folder was not found.
func (m *Manifest) OnDisk(n *Node) string {
	file := filepath.FromSlash(m.File(n))
	switch {
	case m.Folder == "":
		return ""
	case filepath.IsAbs(file):
		return file
	default:
		return filepath.Join(m.Folder, file)
	}
}
