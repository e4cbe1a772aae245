// Package bugs measures how often why.Differs finds the fix of a wrong query that someone really wrote.
//
// The search gets the wrong query, all the tables of its database, and the right query's rows under meaningless names. A repair
// counts if it equals the right query on the database and on eight samples of it, since many agree on one database by luck.
package bugs

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/why/profile"
)

// Case is one line of cases.jsonl. Its labels are a model's, and serve only to group the figures.
type Case struct {
	ID, DB, Wrong, Right string
	Kinds                []string `json:"edit_kinds"`
	Edits                int      // 0 where the query needs rewriting
}

// Bench holds the cases and their databases.
type Bench struct {
	Cases []Case

	db        *engine.Session
	dir, work string
	databases map[string][]engine.Tables // each is whole first, and then sampled
}

// samples is how many samples of each database there are. Each keeps about four rows in five of every table.
const samples = 8

// New reads the cases in a folder. It writes what it needs to another.
func New(db *engine.Session, dir, work string) (*Bench, error) {
	file, err := os.ReadFile(filepath.Join(dir, "cases.jsonl"))
	if err != nil {
		return nil, err
	}
	b := &Bench{db: db, dir: dir, work: work, databases: map[string][]engine.Tables{}}
	for line := range strings.Lines(string(file)) {
		var c Case
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, err
		}
		b.Cases = append(b.Cases, c)
	}
	return b, os.MkdirAll(work, 0o755)
}

func (b *Bench) database(ctx context.Context, name string) ([]engine.Tables, error) {
	if b.databases[name] != nil {
		return b.databases[name], nil
	}
	paths, err := filepath.Glob(filepath.Join(b.dir, "db", name, "*.parquet"))
	if err != nil {
		return nil, err
	}
	all := make([]engine.Tables, 1+samples)
	for seed := range all {
		all[seed] = engine.Tables{}
		for _, path := range paths {
			table := strings.TrimSuffix(filepath.Base(path), ".parquet")
			if all[seed][table] = b.db.Read(path); seed == 0 {
				continue
			}
			sample := filepath.Join(b.work, fmt.Sprintf("%s-%s-%d.parquet", name, table, seed))
			kept := b.db.SQL("FROM t QUALIFY md5(row_number() OVER () || $1) >= '33333'", engine.Tables{"t": all[0][table]}, fmt.Sprint("/", table, "/", seed))
			if err := kept.Write(ctx, sample); err != nil {
				return nil, err
			}
			all[seed][table] = b.db.Read(sample)
		}
	}
	b.databases[name] = all
	return all, nil
}

// Outcome is what came of one case.
type Outcome struct {
	Report *whynot.Report
	Rank   int // of the first repair that is the fix, from 1, or 0
	Took   time.Duration
}

// Found reports whether the fix is among the first three repairs.
func (o Outcome) Found() bool { return o.Rank > 0 && o.Rank <= 3 }

// Run asks about one case.
func (b *Bench) Run(ctx context.Context, c Case) (o Outcome, err error) {
	databases, err := b.database(ctx, c.DB)
	if err != nil {
		return o, err
	}
	expected, err := b.anonymous(ctx, b.db.SQL(c.Right, databases[0]))
	if err != nil {
		return o, err
	}
	start := time.Now()
	if o.Report, err = why.Differs(ctx, b.db.SQL(c.Wrong, databases[0]), expected); err != nil {
		return o, fmt.Errorf("%s: %w", c.ID, err)
	}
	o.Took = time.Since(start)
	for i, repair := range Repairs(o.Report) {
		if !slices.ContainsFunc(databases, func(tables engine.Tables) bool {
			got, fails := Bag(ctx, b.db.SQL(repair.Source(), tables))
			want, _ := Bag(ctx, b.db.SQL(c.Right, tables))
			return fails != nil || !maps.Equal(got, want)
		}) {
			o.Rank = i + 1
			break
		}
	}
	return o, ctx.Err()
}

// Repairs lists those of a report, as it shows them.
func Repairs(report *whynot.Report) (all []whynot.Repair) {
	for _, e := range report.Explanations {
		all = append(all, e.Repairs...)
	}
	return all
}

// anonymous passes a result through a file, under names that say nothing.
func (b *Bench) anonymous(ctx context.Context, q *engine.Frame) (*engine.Frame, error) {
	schema, err := q.Schema(ctx)
	if err != nil {
		return nil, err
	}
	var items []string
	for i, f := range schema.Columns {
		items = append(items, fmt.Sprintf("%s AS c%d", engine.Name(f.Name), i+1))
	}
	folder, err := os.MkdirTemp(b.work, "expected")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(folder, "rows.parquet")
	return b.db.Read(path), q.Select(items...).Write(ctx, path)
}

// Bag counts a result's rows by their values in the order of its columns. Numbers count by their first nine digits.
func Bag(ctx context.Context, q *engine.Frame) (map[string]int, error) {
	schema, err := q.Schema(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := q.Collect(ctx)
	bag := map[string]int{}
	for _, row := range rows {
		var key strings.Builder
		for _, f := range schema.Columns {
			if x, ok := profile.Number(row[f.Name]); ok {
				key.WriteString(strconv.FormatFloat(x*(1+3e-11), 'g', 9, 64) + "|")
			} else {
				fmt.Fprintf(&key, "%#v|", row[f.Name])
			}
		}
		bag[key.String()]++
	}
	return bag, err
}
