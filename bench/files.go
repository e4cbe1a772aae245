package main

// This file times the first look at a large file of text.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

var fileTrials = []measure.Trial{{Name: "files", Prepare: prepareFiles, Run: measure.WithEngines(timeFirstLooks)}}

// textFiles each have about 100 MB. The types are those that the first look must find.
var textFiles = []struct{ name, what, query, types string }{
	{"orders.csv", "CSV", `SELECT i AS id, hash(i) % 1000003 AS customer, hash(i, 1) % 100000 / 100 AS total, hash(i, 2) % 9973 / 7 AS weight,
		['open', 'paid', 'shipped'][1 + i % 3] AS status, DATE '2020-01-01' + (hash(i, 3) % 1500)::INTEGER AS day,
		TIMESTAMP '2020-01-01' + to_seconds(hash(i, 4) % 100000000) AS at, 'user' || hash(i, 5) % 500000 || '@example.org' AS email,
		i % 7 = 0 AS gift, nullif(hash(i, 6) % 50, 0) AS quantity FROM range(900000) t(i)`,
		"[integer integer float float text date timestamp text boolean integer]"},
	{"export.csv", "CSV with dates as 31/01/2024 and amounts as $1,020.00", `SELECT 'INV-' || i AS invoice, md5(i::VARCHAR) AS token,
		strftime(DATE '2020-01-01' + (hash(i) % 1500)::INTEGER, '%d/%m/%Y') AS day, format('${:,.2f}', hash(i, 1) % 1000000 / 100) AS amount,
		hash(i, 2) % 900 || ' Main St, Springfield' AS address, CASE WHEN i % 9 = 0 THEN 'NA' ELSE (hash(i, 3) % 50)::VARCHAR END AS quantity
		FROM range(1050000) t(i)`,
		"[text text date decimal(38,2) text integer]"},
	{"orders.jsonl", "nested JSON Lines", `SELECT i AS id, DATE '2020-01-01' + (hash(i) % 1500)::INTEGER AS day,
		{name: 'user' || hash(i, 1) % 500000, city: nullif(['Bern', 'Oslo', 'Lima', ''][1 + i % 4], ''), age: hash(i, 2) % 90} AS customer,
		[{sku: 'SKU' || hash(i, n) % 9000, quantity: hash(n, i) % 9, price: hash(i + n) % 10000 / 100} FOR n IN range(i % 7)] AS items,
		CASE WHEN i % 3 = 0 THEN 'please leave it at the door, number ' || i END AS remark FROM range(380000) t(i)`,
		"[integer date struct list<struct> text]"},
}

func prepareFiles(ctx context.Context, s measure.Setup) (err error) {
	for _, f := range textFiles {
		err = errors.Join(err, measure.Store(ctx, filepath.Join(s.Dir, f.name), f.query))
	}
	return err
}

// timeFirstLooks has bare DuckDB read every column for a scan: with its own guesses or given the layout and the types, whichever is faster.
func timeFirstLooks(ctx context.Context, s measure.Engines) ([]measure.Figure, error) {
	var figures []measure.Figure
	fmt.Print("\n| File | MB | A scan | The first look |\n|---|--:|--:|--:|\n")
	for _, f := range textFiles {
		path := filepath.Join(s.Dir, f.name)
		scan, err := s.DB.Read(path).SQL(ctx)
		if err != nil {
			return nil, err
		}
		var schema engine.Schema
		times, err := s.Race(func() error {
			_, err := s.Bare.Rows(ctx, "SELECT count(COLUMNS(*)) FROM ("+scan+")")
			return err
		}, func() error {
			_, err := s.Bare.Rows(ctx, "SELECT count(COLUMNS(*)) FROM "+quote.Text(path))
			return err
		}, func() error {
			db, err := engine.Open()
			if err == nil {
				schema, err = db.Read(path).Schema(ctx)
				err = errors.Join(err, db.Close())
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		if got := fmt.Sprint(lists.Map(schema.Columns, func(c engine.Field) string { return c.Type })); got != f.types {
			return nil, fmt.Errorf("%s has the types %s, and not %s", f.name, got, f.types)
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		scanned, looked := min(times[0], times[1]), times[2]
		fmt.Printf("| %s | %d | %.2f s | %.2f s |\n", f.what, info.Size()/1e6, scanned.Seconds(), looked.Seconds())
		figures = append(figures, measure.AtMost("The first look at "+f.what+", against a scan", measure.Ratio(looked, scanned), 3))
	}
	return figures, nil
}
