package duck

// This file reads the views of a DuckDB file. A view is text, which names databases as they were called when it was made: dbt writes
// the file's stem before every table. So the files are attached under those names too, whatever the user calls them.

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine/internal/database"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// views is what a snapshot knows of its file's views.
type views struct {
	texts     []string
	names     map[string]string // the path for each name of a database that they use, once that is known
	contested bool              // another file's views may mean something else by one of those names
	bound     bool              // the names are attached until the snapshot closes
	unordered map[source.Name]bool
}

// reserved lists the names that DuckDB keeps for itself. It adds _db to a file's stem that is one of the last three.
var reserved = []string{"memory", "main", "temp", "system"}

// findNames settles which file each name in the views means. The file's own stem comes first, then the user's names, and then the
// stems of the other files.
func (s *duckSnapshot) findNames() {
	type meaning struct{ name, path string }
	var given, stems []meaning
	for _, a := range s.attached.list() {
		if file, ok := a.Database.(*duckFile); ok {
			given, stems = append(given, meaning{a.name, file.path}), append(stems, meaning{file.Own(), file.path}, meaning{file.Own() + "_db", file.path})
		}
	}
	meanings := slices.Concat([]meaning{{s.Own(), s.path}}, given, stems)
	text := strings.Join(s.views.texts, "\n")
	s.views.names, s.views.unordered = map[string]string{}, map[source.Name]bool{}
	for _, m := range meanings {
		key, rest := strings.ToLower(m.name), ""
		for table := range s.rows {
			if strings.EqualFold(table.Schema, key) { // before a table alone, the name is the schema's
				rest = `(\w+|"[^"]+")\.`
			}
		}
		used := regexp.MustCompile(`(?i)[^\w."]"?` + regexp.QuoteMeta(key) + `"?\.` + rest)
		if s.views.names[key] != "" || slices.Contains(reserved, key) || !used.MatchString(text) {
			continue
		}
		s.views.names[key] = m.path
		s.views.contested = s.views.contested ||
			slices.ContainsFunc(meanings, func(other meaning) bool { return strings.EqualFold(other.name, key) && other.path != m.path })
	}
}

// withNames calls a function while the names that the views use are attached. Those that nobody contests stay so.
func (s *duckSnapshot) withNames(ctx context.Context, do func() error) error {
	if s.views.names == nil {
		s.findNames()
	}
	if s.views.bound {
		return do()
	}
	if s.views.contested {
		s.attached.aliases.turn.Lock()
		defer s.attached.aliases.turn.Unlock()
	}
	for name, path := range s.views.names {
		release, err := s.bind(ctx, name, path)
		if err != nil {
			return err
		}
		if s.views.contested {
			defer release()
		} else {
			s.releases = append(s.releases, release)
		}
	}
	s.views.bound = !s.views.contested
	return do()
}

var missingCatalog = regexp.MustCompile(`(?:Catalog|because schema) "([^"]*)" does not exist`)

// changing matches the bound plan of a view that may give other rows on each run, since it reads the clock or draws lots. That plan has
// macros and other views written out. One that DuckDB cannot give matches too.
var changing = regexp.MustCompile(`"error":true|"name":"(\w*(random|uuid|current_)\w*|now|today|age|transaction_timestamp|txid_current)"`)

// describeView completes the description of a view. One that only filters and maps tables is read in place, as they are. Any other is
// copied, so that it runs once in an action, and its rows are in the same order for each statement.
func (s *duckSnapshot) describeView(ctx context.Context, name source.Name, describe func() (*source.Attached, error)) (table *source.Attached, err error) {
	var steps []step
	var bound string
	err = s.withNames(ctx, func() (err error) {
		if table, err = describe(); err != nil {
			return err
		}
		var kind, text string
		if err := s.db.QueryRowContext(ctx, "EXPLAIN (FORMAT json) FROM "+s.qualified(name)).Scan(&kind, &text); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(text), &steps); err != nil || !every(steps, step.plain) {
			return err
		}
		return s.db.QueryRowContext(ctx, "SELECT json_serialize_plan("+quote.Text("FROM "+s.qualified(name))+", optimize := false)::TEXT").Scan(&bound)
	})
	if err != nil {
		if missing := missingCatalog.FindStringSubmatch(err.Error()); missing != nil {
			return nil, fmt.Errorf("the view reads a database called %s; Attach its file under that name, even if it is this one", missing[1])
		}
		return nil, explain(ctx, err, nil)
	}
	table.View, table.Bytes, s.views.unordered[name] = true, s.bytes, !every(steps, step.ordered)
	if s.views.bound && every(steps, step.plain) && !changing.MatchString(bound) {
		table.Version, s.inPlace[name] = s.version, s.renamed(table)
		for _, path := range slices.Sorted(maps.Values(s.views.names)) {
			version, _, _ := database.FileVersion(ctx, path, path+".wal") // it is held, and so is there
			table.Version += version
		}
	}
	return table, nil
}

// step is an operator of DuckDB's plan for a view.
type step struct {
	Name     string
	Children []step
}

func every(steps []step, holds func(step) bool) bool {
	return !slices.ContainsFunc(steps, func(s step) bool { return !holds(s) })
}

// plain reports whether a step only filters and maps tables.
func (s step) plain() bool {
	return slices.Contains([]string{"SEQ_SCAN", "PROJECTION", "FILTER"}, strings.TrimSpace(s.Name)) && every(s.Children, step.plain)
}

// ordered reports whether a step gives its rows in the same order on each run, short of the ties of a sort.
func (s step) ordered() bool {
	name := strings.TrimSpace(s.Name)
	return len(s.Children) == 0 || name == "ORDER_BY" || name == "TOP_N" ||
		slices.Contains([]string{"PROJECTION", "FILTER", "UNION", "UNNEST", "LIMIT", "STREAMING_LIMIT", "STREAMING_WINDOW"}, name) && every(s.Children, step.ordered)
}

// copyView fills a copy with the rows of a view, sorted unless they have an order of their own.
func (s *duckSnapshot) copyView(ctx context.Context, view *source.Attached, c *copied) error {
	columns := lists.Map(c.columns, func(f types.Field) string { return quote.Name(view.Keys[f.Name]) + " AS " + quote.Name(f.Name) })
	statement := "CREATE TABLE " + c.name + " AS SELECT " + strings.Join(append(columns, `true AS " "`), ", ") + " FROM " + s.qualified(view.Name)
	if s.views.unordered[view.Name] {
		statement += " ORDER BY ALL"
	}
	return s.withNames(ctx, func() error {
		_, err := s.db.ExecContext(ctx, statement)
		return err
	})
}
