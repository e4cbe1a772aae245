// Package manifest reads the manifest.json that dbt writes, as far as Wherefore needs it.
//
// Read manifest.go first. names.go finds a node by the name that a user gives it, and folder.go finds the project's files.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/lists"
)

// The versions of dbt's schema that are read. The fields below mean the same in all of them.
const (
	oldest = 7 // dbt 1.3
	newest = 12
)

// Manifest is a project as dbt has last seen it.
type Manifest struct {
	Project string
	Adapter string
	Nodes   []*Node // by ID
	Folder  string  // of the project, absolute; empty if it was not found

	packages string // the folder of the installed packages, from Folder
	disabled []*Node
	names    map[string][]*Node // in lower case
}

// The types of node that are read.
const (
	Model    = "model"
	Seed     = "seed"
	Snapshot = "snapshot"
	Source   = "source"
	Test     = "test"
)

// Node is a model, a seed, a snapshot, a source or a test.
type Node struct {
	ID         string `json:"unique_id"`
	Type       string `json:"resource_type"`
	Name       string
	Package    string `json:"package_name"`
	SourceName string `json:"source_name"`
	Version    any
	Latest     any `json:"latest_version"`

	Database, Schema, Alias, Identifier string
	Relation                            string `json:"relation_name"` // as compiled SQL spells it

	Path      string `json:"original_file_path"` // from its package's folder
	Root      string `json:"root_path"`          // that folder, where dbt ran
	Language  string
	Raw       string  `json:"raw_code"`
	Compiled  *string `json:"compiled_code"`
	Injected  []CTE   `json:"extra_ctes"`
	Config    Config
	Columns   Columns
	Generic   *struct{}                `json:"test_metadata"` // set for a test that YAML declares
	DependsOn struct{ Nodes []string } `json:"depends_on"`

	// Read sets these.
	Short             string  `json:"-"` // the shortest name that means this node
	Parents, Children []*Node `json:"-"`
	Depth             int     `json:"-"` // the most steps from a node without parents
}

// CTE is the SQL of an ephemeral model, as dbt has put it before that of a node.
type CTE struct{ ID, SQL string }

// Config has the settings of a node.
type Config struct {
	Materialized string
	Contract     struct{ Enforced bool }
	PostHooks    []struct{ SQL string } `json:"post-hook"`

	ColumnTypes map[string]any `json:"column_types"`
	Delimiter   string
	Fast        any

	Severity string
	FailCalc string `json:"fail_calc"`
	WarnIf   string `json:"warn_if"`
	ErrorIf  string `json:"error_if"`
	Limit    *int64
}

// UnmarshalJSON passes over a setting of another type. A project may have settings of its own, under any name that dbt does not use for
// that kind of node.
func (c *Config) UnmarshalJSON(data []byte) error {
	type plain Config
	err := json.Unmarshal(data, (*plain)(c))
	if _, other := errors.AsType[*json.UnmarshalTypeError](err); other {
		return nil
	}
	return err
}

// Column is one that YAML declares.
type Column struct {
	Name string
	Type string `json:"data_type"`
}

// Columns are in the order of their declaration.
type Columns []Column

// UnmarshalJSON reads an object, and keeps the order of its members.
func (c *Columns) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var column Column
		if _, err = decoder.Token(); err == nil {
			err = decoder.Decode(&column)
		}
		*c = append(*c, column)
	}
	return err
}

var schemaURL = regexp.MustCompile(`/dbt/([a-z_-]+)/v(\d+)\.json$`)

// Read takes the path of a manifest, of its folder, or of the project's.
func Read(path string) (*Manifest, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		if _, err := os.Stat(filepath.Join(path, "manifest.json")); err != nil {
			path = filepath.Join(path, "target")
		}
		path = filepath.Join(path, "manifest.json")
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s; run `dbt compile`, which writes target/manifest.json in the project's folder", path)
	} else if err != nil {
		return nil, err
	}
	m, err := parse(bytes.TrimPrefix(data, []byte("\ufeff")))
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return m, m.findFolder(path)
}

func parse(data []byte) (*Manifest, error) {
	var file struct {
		Metadata struct {
			Schema  string `json:"dbt_schema_version"`
			Version string `json:"dbt_version"`
			Project string `json:"project_name"`
			Adapter string `json:"adapter_type"`
		}
		Nodes, Sources map[string]*Node
		Disabled       map[string][]*Node
	}
	// A value of another type does not stop the decoder, so the version is known all the same.
	err := json.Unmarshal(data, &file)
	match := schemaURL.FindStringSubmatch(file.Metadata.Schema)
	if _, broken := errors.AsType[*json.SyntaxError](err); broken {
		return nil, fmt.Errorf("is not whole JSON (%w); give the target/manifest.json that `dbt compile` writes, once dbt has ended", err)
	} else if match == nil || match[1] != "manifest" {
		return nil, errors.New("is no manifest of dbt's; give the target/manifest.json that `dbt compile` writes")
	}
	if version, _ := strconv.Atoi(match[2]); version < oldest || version > newest {
		return nil, fmt.Errorf("has version %d of the manifest, from dbt %s; versions %d to %d are read, so compile the project with dbt Core 1.3 to 1.11",
			version, file.Metadata.Version, oldest, newest)
	}
	if err != nil {
		return nil, fmt.Errorf("does not follow dbt's schema (%w); run `dbt compile` again", err)
	}
	m := &Manifest{Project: file.Metadata.Project, Adapter: file.Metadata.Adapter}
	m.Nodes = known(slices.AppendSeq(slices.Collect(maps.Values(file.Nodes)), maps.Values(file.Sources)))
	m.disabled = known(slices.Concat(slices.Collect(maps.Values(file.Disabled))...))
	if err := m.link(); err != nil {
		return nil, err
	}
	queries := slices.DeleteFunc(slices.Clone(m.Nodes), func(n *Node) bool { return n.Type != Model && n.Type != Test })
	if len(queries) > 0 && !slices.ContainsFunc(queries, func(n *Node) bool { return n.Compiled != nil }) {
		return nil, errors.New("has no compiled SQL, as after `dbt parse`, `dbt ls` or `dbt seed`; run `dbt compile`")
	}
	return m, nil
}

// known sorts the nodes of the types that are read.
func known(nodes []*Node) []*Node {
	nodes = slices.DeleteFunc(nodes, func(n *Node) bool {
		return n == nil || !slices.Contains([]string{Model, Seed, Snapshot, Source, Test}, n.Type)
	})
	for _, n := range nodes {
		n.Path = strings.ReplaceAll(n.Path, `\`, "/")
	}
	slices.SortFunc(nodes, func(a, b *Node) int { return strings.Compare(a.ID, b.ID) })
	return nodes
}

// link sets the parents, the children and the depths.
func (m *Manifest) link() error {
	byID := map[string]*Node{}
	for _, n := range m.Nodes {
		byID[n.ID] = n
	}
	waiting := map[*Node]int{}
	for _, n := range m.Nodes {
		for _, parent := range lists.Map(n.DependsOn.Nodes, func(id string) *Node { return byID[id] }) {
			if parent != nil && !slices.Contains(n.Parents, parent) {
				n.Parents, parent.Children = append(n.Parents, parent), append(parent.Children, n)
			}
		}
		waiting[n] = len(n.Parents)
	}
	ready := slices.DeleteFunc(slices.Clone(m.Nodes), func(n *Node) bool { return waiting[n] > 0 })
	for i := 0; i < len(ready); i++ {
		for _, child := range ready[i].Children {
			child.Depth = max(child.Depth, ready[i].Depth+1)
			if waiting[child]--; waiting[child] == 0 {
				ready = append(ready, child)
			}
		}
	}
	if i := slices.IndexFunc(m.Nodes, func(n *Node) bool { return waiting[n] > 0 }); i >= 0 {
		return fmt.Errorf("has models that depend on each other in a circle, at or above %s; `dbt compile` says which", m.Nodes[i].Name)
	}
	return nil
}

// Ephemeral reports whether dbt writes the node's SQL into that of its children.
func (n *Node) Ephemeral() bool { return n.Config.Materialized == "ephemeral" }

// Table gives the parts of the name by which compiled SQL reads the node.
func (n *Node) Table() []string {
	own := n.Alias
	if n.Type == Source {
		own = n.Identifier
	}
	if n.Ephemeral() {
		return []string{"__dbt__cte__" + own}
	}
	return slices.DeleteFunc([]string{n.Database, n.Schema, own}, func(part string) bool { return part == "" })
}

// SQL returns the node's compiled SQL as it was before dbt put that of ephemeral models into it.
func (n *Node) SQL() string {
	if n.Compiled == nil {
		return ""
	}
	injected := strings.Join(lists.Map(n.Injected, func(c CTE) string { return c.SQL }), ", ")
	before, after, found := strings.Cut(*n.Compiled, injected)
	if len(n.Injected) == 0 || n.Injected[0].SQL == "" || !found {
		return *n.Compiled
	}
	if own, joined := strings.CutPrefix(after, ", "); joined {
		return before + own
	}
	return strings.TrimSuffix(before, "with") + strings.TrimPrefix(after, " ")
}
