// Package tpch makes TPC-H data and holds the benchmark's queries, for tests and benchmarks only. Read tpch.go first;
// generate.go writes the data.
package tpch

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

// Tables names the benchmark's eight tables and two nested ones: orders_nested is orders with the list o_lineitems, and
// customer_nested is customer with the list c_orders, which is empty for a customer who has none.
var Tables = []string{
	"region", "nation", "supplier", "customer", "part", "partsupp", "orders", "lineitem", "orders_nested", "customer_nested",
}

// Path returns a table's Parquet file in a folder that Generate filled.
func Path(dir, table string) string { return filepath.Join(dir, table+".parquet") }

//go:embed queries
var queries embed.FS

// Queries is the number of queries in the benchmark.
const Queries = 22

// Nested lists the queries that NestedQuery has.
var Nested = []int{1, 3, 4, 6, 10, 13}

// Query returns the n-th query, from 1, with the benchmark's validation parameters.
func Query(n int) string { return text(fmt.Sprintf("queries/q%02d.sql", n)) }

// NestedQuery returns a query that gives the answer of Query(n) from the nested tables.
func NestedQuery(n int) string { return text(fmt.Sprintf("queries/q%02d_nested.sql", n)) }

func text(name string) string {
	query, err := queries.ReadFile(name)
	if err != nil {
		panic("tpch: " + err.Error())
	}
	return string(query)
}

// The slice is small, yet gives every query an answer. Its folder's name must change whenever its contents do.
const (
	sliceScale  = 0.02
	sliceFolder = "tpch-slice-1"
)

// Slice returns the folder of a small data set, which tests must not change. It is made once for each user of a
// machine, and kept in their cache folder.
func Slice(t testing.TB) string {
	t.Helper()
	dir, err := slice()
	if err != nil {
		t.Fatalf("making TPC-H data: %v", err)
	}
	return dir
}

var slice = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		cache = os.TempDir()
	}
	dir := filepath.Join(cache, "wherefore", sliceFolder)
	return dir, Ensure(dir, sliceScale)
})

// Ensure generates a folder unless it exists. The folder appears whole or not at all, so processes may race for it.
func Ensure(dir string, scale float64) error {
	if exists(dir) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(dir), filepath.Base(dir)+"-draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }() // a draft that stays behind harms nothing
	if err := Generate(draft, scale); err != nil {
		return err
	}
	if err := os.Rename(draft, dir); err != nil && !exists(dir) {
		return err
	}
	return nil
}

func exists(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}
