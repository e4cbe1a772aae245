package manifest

// This file finds a node by its name.

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
)

// spellings lists the names of a node as ref, source and dbt's selectors have them, the shortest first.
func (n *Node) spellings() (names []string) {
	if n.Type == Source {
		return []string{n.SourceName + "." + n.Name, n.Package + "." + n.SourceName + "." + n.Name, n.ID}
	}
	if n.Version == nil || fmt.Sprint(n.Version) == fmt.Sprint(n.Latest) {
		names = []string{n.Name}
	}
	if n.Version != nil {
		names = append(names, fmt.Sprint(n.Name, ".v", n.Version), fmt.Sprint(n.Name, "_v", n.Version))
	}
	return append(append(names, lists.Map(names, func(name string) string { return n.Package + "." + name })...), n.ID)
}

// nicknames lists the other names that a user may know a node by.
func (n *Node) nicknames() []string {
	table := n.Table()
	names := []string{n.Alias, strings.Join(table, "."), strings.Join(table[max(0, len(table)-2):], ".")}
	if n.Type == Source {
		return append(names, n.Name, n.Identifier)
	}
	if n.Generic == nil {
		names = append(names, n.Path, path.Base(n.Path))
	}
	return names
}

// index lets names be looked up, and sets the short ones.
func (m *Manifest) index() {
	m.names = map[string][]*Node{}
	for _, n := range m.Nodes {
		for _, name := range append(n.spellings(), n.nicknames()...) {
			if name = strings.ToLower(name); name != "" && !slices.Contains(m.names[name], n) {
				m.names[name] = append(m.names[name], n)
			}
		}
	}
	for _, n := range m.Nodes {
		n.Short = n.ID
		for _, name := range slices.Backward(n.spellings()) {
			if slices.Equal(m.meant(name, m.names[strings.ToLower(name)]), []*Node{n}) {
				n.Short = name
			}
		}
	}
}

// meant narrows the nodes that have a name to those that ref would take it for.
func (m *Manifest) meant(name string, nodes []*Node) []*Node {
	for _, better := range []func(*Node) bool{
		func(n *Node) bool { return n.Type != Test },
		func(n *Node) bool { return slices.Contains(n.spellings(), name) },
		func(n *Node) bool { return n.Package == m.Project },
	} {
		if some := those(nodes, better); len(some) > 0 {
			nodes = some
		}
	}
	return nodes
}

func those(nodes []*Node, are func(*Node) bool) []*Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(n *Node) bool { return !are(n) })
}

// Find returns the table that a name means or, failing that, the test.
func (m *Manifest) Find(name string) (*Node, error) {
	return m.one("model", name, m.meant(name, m.names[strings.ToLower(name)]), isTable)
}

// FindTest returns the test that a name means.
func (m *Manifest) FindTest(name string) (*Node, error) {
	found := m.names[strings.ToLower(name)]
	if tables := m.meant(name, found); len(those(found, isTest)) == 0 && len(tables) == 1 {
		tests := lists.Map(those(tables[0].Children, isTest), func(n *Node) string { return n.Short })
		if len(tests) == 0 {
			tests = []string{"none"}
		}
		return nil, fmt.Errorf("%s is a %s and no test; its tests are: %s", name, tables[0].Type, strings.Join(tests, ", "))
	}
	return m.one("test", name, m.meant(name, those(found, isTest)), isTest)
}

// FindGiven returns the table for which a frame is given under a name. That may well be a source's, so it must be no other's too.
func (m *Manifest) FindGiven(name string) (*Node, error) {
	found := those(m.names[strings.ToLower(name)], isTable)
	sources, others := those(found, func(n *Node) bool { return n.Type == Source }), those(found, func(n *Node) bool { return n.Type != Source })
	found = append(m.meant(name, others), m.meant(name, sources)...)
	if len(found) == 2 && slices.Equal(found[0].Table(), found[1].Table()) { // a seed that is also declared as a source
		found = found[:1]
	}
	return m.one("source, seed or model", name, found, isTable)
}

func isTest(n *Node) bool  { return n.Type == Test }
func isTable(n *Node) bool { return n.Type != Test }

// one says what is wrong unless one node was found.
func (m *Manifest) one(noun, name string, found []*Node, wanted func(*Node) bool) (*Node, error) {
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%q could be %s; write it as one of those", name, strings.Join(lists.Map(found, func(n *Node) string { return n.ID }), " or "))
	}
	for _, n := range those(m.disabled, wanted) {
		if n.Name == name || slices.Contains(n.spellings(), name) {
			return nil, fmt.Errorf("the %s %s is disabled; enable it and run `dbt compile`", n.Type, name)
		}
	}
	var names []string
	for _, n := range those(m.Nodes, wanted) {
		if names = append(names, n.Short); n.Type == Source && !strings.Contains(name, ".") {
			names = append(names, n.Name)
		}
	}
	return nil, fmt.Errorf("the project has no %s %q%s", noun, name, nearest.Hint(name, names))
}

// Tag returns the Jinja by which one node reads another.
func (m *Manifest) Tag(n *Node) string {
	if n.Type == Source {
		return fmt.Sprintf("{{ source(%s, %s) }}", quoted(n.SourceName), quoted(n.Name))
	}
	args := quoted(n.Name)
	if slices.ContainsFunc(m.names[strings.ToLower(n.Name)], func(other *Node) bool { return isTable(other) && other.Type != Source && other.Package != n.Package }) {
		args = quoted(n.Package) + ", " + args
	}
	if n.Version != nil && fmt.Sprint(n.Version) != fmt.Sprint(n.Latest) {
		args += ", v=" + quoted(fmt.Sprint(n.Version))
	}
	return "{{ ref(" + args + ") }}"
}

func quoted(text string) string {
	return "'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text) + "'"
}
