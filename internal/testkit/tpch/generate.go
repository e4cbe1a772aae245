package tpch

// This file writes the tables as Parquet.

import (
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/duckdb/duckdb-go/v2" // the driver that writes Parquet

	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// columns gives each flat table's columns. One without a type is text.
var columns = map[string]string{
	"region":   "r_regionkey:int r_name r_comment",
	"nation":   "n_nationkey:int n_name n_regionkey:int n_comment",
	"supplier": "s_suppkey:int s_name s_address s_nationkey:int s_phone s_acctbal:money s_comment",
	"customer": "c_custkey:int c_name c_address c_nationkey:int c_phone c_acctbal:money c_mktsegment c_comment",
	"part":     "p_partkey:int p_name p_mfgr p_brand p_type p_size:int p_container p_retailprice:money p_comment",
	"partsupp": "ps_partkey:int ps_suppkey:int ps_availqty:int ps_supplycost:money ps_comment",
	"orders": `o_orderkey:int o_custkey:int o_orderstatus o_totalprice:money o_orderdate:date o_orderpriority o_clerk
		o_shippriority:int o_comment`,
	"lineitem": `l_orderkey:int l_partkey:int l_suppkey:int l_linenumber:int l_quantity:money l_extendedprice:money
		l_discount:money l_tax:money l_returnflag l_linestatus l_shipdate:date l_commitdate:date l_receiptdate:date
		l_shipinstruct l_shipmode l_comment`,
}

var columnTypes = map[string]string{"": "VARCHAR", "int": "BIGINT", "money": "DECIMAL(15,2)", "date": "DATE"}

var nestings = map[string]string{
	"orders_nested": `SELECT orders.*, o_lineitems FROM orders
		JOIN (SELECT l_orderkey, list(lineitem ORDER BY l_linenumber) AS o_lineitems FROM lineitem GROUP BY l_orderkey)
		ON l_orderkey = o_orderkey ORDER BY o_orderkey`,
	"customer_nested": `SELECT customer.*, coalesce(c_orders, []) AS c_orders FROM customer
		LEFT JOIN (SELECT o_custkey, list(orders ORDER BY o_orderkey) AS c_orders FROM orders GROUP BY o_custkey)
		ON o_custkey = c_custkey ORDER BY c_custkey`,
}

// Generate writes every table into a folder as Parquet. A whole scale factor gives the benchmark's own data. A scale
// from 0.01 to 1 gives the first rows of scale factor 1, with their foreign keys folded onto the rows that are kept.
//
// At any scale the generator first spends some seconds on its pool of comments, and it prints its progress.
func Generate(dir string, scale float64) (err error) {
	if !(scale >= 0.01) || scale > 1 && scale != math.Trunc(scale) {
		return fmt.Errorf("the scale factor is %v; give a whole number, or a fraction from 0.01 to 1", scale)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "rows-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := writeRows(scratch, scale); err != nil {
		return err
	}
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	for _, table := range Tables {
		query, nested := nestings[table]
		if !nested {
			query = readRows(filepath.Join(scratch, table), columns[table])
		}
		path := quote.Text(Path(dir, table))
		if _, err := db.Exec(fmt.Sprintf("COPY (%s) TO %s; CREATE VIEW %s AS FROM read_parquet(%[2]s)", query, path, table)); err != nil {
			return fmt.Errorf("writing %s: %w", table, err)
		}
	}
	return nil
}

func readRows(path, columns string) string {
	var typed []string
	for column := range strings.FieldsSeq(columns) {
		name, kind, _ := strings.Cut(column, ":")
		typed = append(typed, name+": "+quote.Text(columnTypes[kind]))
	}
	return fmt.Sprintf("FROM read_csv(%s, auto_detect = false, header = false, delim = '|', quote = '', columns = {%s})",
		quote.Text(path), strings.Join(typed, ", "))
}
