package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
	"github.com/wherefore-kernel/wherefore/internal/testkit/warehouse"
)

// The project has 104 models, over 50,000 orders and 100,000 payments.
const (
	projectLayers    = 25
	projectCustomers = 5000
)

var projectTrials = []measure.Trial{{Name: "project", Prepare: storeSources, Run: measure.WithEngines(timeProject)}}

func sourcePath(s measure.Setup, name string) string {
	return filepath.Join(s.Dir, "project-"+name+".parquet")
}

func storeSources(ctx context.Context, s measure.Setup) error {
	for name, query := range warehouse.Sources(projectCustomers) {
		if err := measure.Store(ctx, sourcePath(s, name), query); err != nil {
			return err
		}
	}
	return nil
}

// writeManifest describes the models as dbt compile would.
func writeManifest(path string, models []warehouse.Model) error {
	const relation = `"shop"."main"."%s"`
	id := func(name string) string {
		if strings.HasPrefix(name, "raw_") {
			return "seed.shop." + name
		}
		return "model.shop." + name
	}
	nodes := map[string]map[string]any{}
	add := func(name, kind, file string) map[string]any {
		nodes[id(name)] = map[string]any{
			"unique_id": id(name), "resource_type": kind, "name": name, "alias": name, "package_name": "shop", "database": "shop", "schema": "main",
			"relation_name": fmt.Sprintf(relation, name), "original_file_path": file, "config": map[string]any{"materialized": "table"},
		}
		return nodes[id(name)]
	}
	for name := range warehouse.Sources(1) {
		add(name, "seed", "seeds/"+name+".csv")
	}
	for _, m := range models {
		node := add(m.Name, "model", "models/"+m.Name+".sql")
		node["language"], node["raw_code"], node["compiled_code"] = "sql", m.Text, m.Compiled(relation)
		node["depends_on"] = map[string]any{"nodes": lists.Map(m.Refs(), id)}
	}
	text, err := json.Marshal(map[string]any{"nodes": nodes, "metadata": map[string]any{
		"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "project_name": "shop", "adapter_type": "duckdb",
	}})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}

// timeProject compares each question with bare DuckDB building each model as a table, as dbt does. Every piece of work loads the
// project anew.
func timeProject(ctx context.Context, s measure.Engines) (figures []measure.Figure, err error) {
	sources, models, loads := engine.Tables{}, warehouse.Models(projectLayers), 0
	for name := range warehouse.Sources(1) {
		sources[name] = s.DB.Read(sourcePath(s.Setup, name))
		if _, err := s.Bare.ExecContext(ctx, "CREATE VIEW "+name+" AS FROM "+quote.Text(sourcePath(s.Setup, name))); err != nil {
			return nil, err
		}
	}
	over := func(models []warehouse.Model, ask func(mart *engine.Frame) (fmt.Stringer, error), want string) func() error {
		return func() error {
			// A comment of its own keeps each text from the parser's cache.
			loads++
			path := filepath.Join(s.Dir, "project-manifest.json")
			fresh := lists.Map(models, func(m warehouse.Model) warehouse.Model { m.Text += fmt.Sprintln("--", loads); return m })
			if err := writeManifest(path, fresh); err != nil {
				return err
			}
			project, err := dbt.Load(ctx, s.DB, path, dbt.Sources(sources))
			if err != nil {
				return err
			}
			answer, err := ask(project.Model(warehouse.Mart))
			if err == nil && !strings.Contains(answer.String(), want) {
				return fmt.Errorf("the answer lacks %q:\n%s", want, answer)
			}
			return err
		}
	}
	staging := func(old, text string) []warehouse.Model { return warehouse.Edited(models, "stg_orders", old, text) }
	const statuses = "in ('completed', 'shipped')"
	questions := []struct {
		name string
		work func() error
	}{
		{"`Trace` of one row", over(models, func(q *engine.Frame) (fmt.Stringer, error) {
			return why.Trace(ctx, q, whynot.Pattern("{customer_id: 7}"))
		}, "10 rows of")},
		{"`Explain` of a row that a staging model loses", over(staging(statuses, "= 'completed'"), func(q *engine.Frame) (fmt.Stringer, error) {
			return whynot.Explain(ctx, q, whynot.Pattern("{customer_id: 7}"))
		}, "IN ('completed', 'shipped')")},
		{"`Explain` of a count that a filter lowers", over(warehouse.Edited(models, "int_orders_02_a", "nth <= 100", "nth <= 8"), func(q *engine.Frame) (fmt.Stringer, error) {
			return whynot.Explain(ctx, q, whynot.Pattern("{customer_id: 7, orders: 10}"))
		}, "nth <= 8")},
		{"`Unwanted` of a row that a staging model lets in", over(staging("'shipped')", "'shipped', 'test')"), func(q *engine.Frame) (fmt.Stringer, error) {
			return why.Unwanted(ctx, q, whynot.Pattern("{customer_id: 3}"))
		}, "→ status "+statuses)},
	}
	works := []func() error{
		func() error {
			for _, m := range models {
				if _, err := s.Bare.ExecContext(ctx, "CREATE OR REPLACE TABLE "+m.Name+" AS "+m.Compiled("%s")); err != nil {
					return err
				}
			}
			return nil
		},
		over(models, func(q *engine.Frame) (fmt.Stringer, error) { return q.Plan(ctx) }, "\n2000. "),
		over(models, func(q *engine.Frame) (fmt.Stringer, error) {
			rows, err := q.Collect(ctx)
			var count strings.Builder
			fmt.Fprint(&count, len(rows), " rows")
			return &count, err
		}, fmt.Sprint(projectCustomers-1, " rows")),
	}
	for _, q := range questions {
		works = append(works, q.work)
	}
	times, err := s.Race(works...)
	if err != nil {
		return nil, err
	}
	fmt.Printf("\nBare DuckDB builds the project in %.2f s. `Collect` of its last mart takes %.2f s.\n", times[0].Seconds(), times[2].Seconds())
	figures = []measure.Figure{{
		Work: "Load and plan a dbt project of 104 models and over 2,000 operators", Target: "under 2 s",
		Measured: fmt.Sprintf("%.2f s", times[1].Seconds()), Met: times[1].Seconds() < 2,
	}}
	for i, q := range questions {
		figures = append(figures, measure.AtMost(q.name+", in its last mart", measure.Ratio(times[3+i], times[0]), 10))
	}
	return figures, nil
}
