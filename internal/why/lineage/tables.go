package lineage

// This file finds a query's tables and their names.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/source"
	"github.com/wherefore-kernel/wherefore/internal/types"
)

// Table is a source of the query, however often it is read.
type Table struct {
	Name     string        // no other table has it
	Columns  []types.Field // its own, and then the times
	Count    int64         // of its rows in the lineage
	First    [][]any       // some of those: the most used, and then the earliest
	Key      []string      // the columns by which a Term names its rows
	Untraced bool          // a recursion reads it, so more of its rows may be in the lineage

	names []string // by which it can be asked for
	parts []*part
}

// part is a table, or one of its files if the query reads them apart.
type part struct {
	scans  []*plan.Scan
	share  share
	rows   map[int64][]any // those that were fetched, by their places
	labels map[int64]Piece
}

func (t *tracer) tableOf(scan *plan.Scan) *Table { return t.tables[scan] }

// findTables lists the tables in the order of the graph. Each has the names that the user gave it, the most direct first.
func (t *tracer) findTables() {
	byOrigin, byKey := map[plan.Origin]*Table{}, map[string]*Table{}
	owners := map[plan.ID]*Table{}
	for _, scan := range plan.Scans(t.result.root) {
		if !scan.Origin().Known() || t.tables[scan] != nil {
			continue
		}
		key := sourceKey(scan)
		table := cmp.Or(byKey[key], byOrigin[scan.Origin()])
		if table == nil {
			table = &Table{Columns: withTimes(scan.Source.Fields())}
			t.result.Tables = append(t.result.Tables, table)
		}
		if byKey[key] == nil {
			table.parts = append(table.parts, &part{})
			t.parts[key] = table.parts[len(table.parts)-1]
		}
		byKey[key], byOrigin[scan.Origin()], t.tables[scan] = table, table, table
		t.parts[key].scans = append(t.parts[key].scans, scan)
		for _, c := range scan.Columns() {
			owners[c.ID] = table
		}
	}
	t.nameInputs(t.result.query, true, map[*lazy.Frame][]*Table{})
	for _, table := range t.result.Tables {
		for _, scan := range table.parts[0].scans {
			table.call(scan.Source.Table())
			switch from := scan.Source.(type) {
			case *source.Attached:
				name := from.Name
				table.call(name.Schema+"."+name.Table, name.Database+"."+name.Table, strings.Join(name.Parts(), "."), scan.Origin().Text)
			case *source.File:
				base := path.Base(scan.Origin().Text)
				table.call(scan.Origin().Text, base, strings.TrimSuffix(base, path.Ext(base)))
			}
		}
	}
	t.nameInputs(t.result.query, false, map[*lazy.Frame][]*Table{})
	for node := range plan.Throughout(t.result.root) {
		for _, c := range node.Columns() {
			// An alias of a table that is read twice names one reading, whereas Source gives both.
			if table := owners[c.ID]; table != nil && len(table.parts[0].scans) == 1 {
				table.call(c.Table)
			}
		}
	}
	t.result.chooseNames()
}

func (table *Table) call(names ...string) {
	for _, name := range names {
		if name != "" && !slices.Contains(table.names, name) {
			table.names = append(table.names, name)
		}
	}
}

// nameInputs gives tables the names under which SQL text reads them. Unless direct is set, a table also takes the name of a frame
// that reads no other, if the text does not reach it in a second way. It returns the tables that a frame reads.
func (t *tracer) nameInputs(f *lazy.Frame, direct bool, done map[*lazy.Frame][]*Table) []*Table {
	if tables, ok := done[f]; ok {
		return tables
	}
	var tables []*Table
	for _, table := range t.result.Tables {
		if slices.ContainsFunc(table.parts[0].scans, func(scan *plan.Scan) bool { return scan.Origin().Call == f }) {
			tables = append(tables, table)
		}
	}
	call, ways := f.Call(), map[*Table]int{}
	for _, input := range call.Inputs {
		for _, table := range t.nameInputs(input, direct, done) {
			if ways[table]++; !slices.Contains(tables, table) {
				tables = append(tables, table)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(call.Tables)) {
		if direct && call.Model != nil { // dbt's name is the whole one, and a table's own is shorter
			break
		}
		if input := call.Tables[name]; slices.Contains(call.Inputs, input) && len(done[input]) == 1 {
			if table := done[input][0]; len(input.Call().Inputs) == 0 && input.Call().Name != "SQL" || !direct && ways[table] == 1 {
				table.call(name)
			}
		}
	}
	done[f] = tables
	return tables
}

// chooseNames takes for each table its first name that means no other. Go rows are also named as a frame's code names them, and any
// table that is still without a name gets a number.
func (r *Result) chooseNames() {
	goRows := slices.DeleteFunc(slices.Clone(r.Tables), func(table *Table) bool { return table.parts[0].scans[0].Origin().Kind != "From" })
	for i, table := range goRows {
		if len(goRows) == 1 {
			table.call("rows")
		} else {
			table.call("rows" + strconv.Itoa(i+1))
		}
	}
	for _, table := range r.Tables {
		own := func(name string) bool { return slices.Equal(r.named(name), []*Table{table}) }
		stem := append(slices.Clip(table.names), "table")[0]
		for number := 1; !slices.ContainsFunc(table.names, own); number++ {
			if name := stem + strconv.Itoa(number); len(r.named(name)) == 0 {
				table.call(name)
			}
		}
		table.Name = table.names[slices.IndexFunc(table.names, own)]
	}
}

// named lists the tables that a name can mean. The first name of a table goes before a later one of another, and that before the
// end of a name with a schema.
func (r *Result) named(name string) []*Table {
	is := func(own string) bool { return strings.EqualFold(own, name) }
	for _, fits := range []func(names []string) bool{
		func(names []string) bool { return len(names) > 0 && is(names[0]) },
		func(names []string) bool { return slices.ContainsFunc(names, is) },
		func(names []string) bool {
			return len(names) > 0 && strings.HasSuffix(strings.ToLower(names[0]), "."+strings.ToLower(name))
		},
	} {
		if found := slices.DeleteFunc(slices.Clone(r.Tables), func(table *Table) bool { return !fits(table.names) }); len(found) > 0 {
			return found
		}
	}
	return nil
}
