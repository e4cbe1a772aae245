package tpch

// This file takes rows from the benchmark's generator.

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"

	"github.com/pingcap/go-tpc/tpch/dbgen"
)

// size counts the suppliers, of which every other table's size is a multiple.
type size int64

func (s size) suppliers() int64 { return int64(s) }
func (s size) customers() int64 { return 15 * int64(s) }
func (s size) parts() int64     { return 20 * int64(s) }
func (s size) orders() int64    { return 150 * int64(s) }

// supplierOf is the benchmark's rule for the i-th of a part's four suppliers.
func (s size) supplierOf(part, i int64) int64 {
	n := s.suppliers()
	return (part+i*(n/4+(part-1)/n))%n + 1
}

// fold maps a key onto 1 to n. The number of customers divides by three, so every third one still has no orders.
func fold(key, n int64) int64 { return (key-1)%n + 1 }

// rows is a dbgen.Loader that writes each table as lines of text.
type rows struct {
	full, kept size
	out        map[string]*bufio.Writer
	left       int64 // of the table in hand
}

// generator guards dbgen, whose state is global.
var generator sync.Mutex

// writeRows writes one file for each flat table, with | between its fields.
func writeRows(dir string, scale float64) (err error) {
	generator.Lock()
	defer generator.Unlock()
	whole := int64(math.Ceil(scale))
	r := &rows{full: size(10_000 * whole), kept: size(math.Round(10_000 * scale)), out: map[string]*bufio.Writer{}}
	for table := range columns {
		file, failed := os.Create(filepath.Join(dir, table))
		if failed != nil {
			return failed
		}
		r.out[table] = bufio.NewWriter(file)
		defer func() { err = errors.Join(err, r.out[table].Flush(), file.Close()) }()
	}
	dbgen.InitDbGen(whole)
	for _, table := range []struct {
		id    dbgen.Table
		count int64
	}{
		{dbgen.TRegion, 5}, {dbgen.TNation, 25}, {dbgen.TSupp, r.kept.suppliers()}, {dbgen.TCust, r.kept.customers()},
		{dbgen.TPartPsupp, r.kept.parts()}, {dbgen.TOrderLine, r.kept.orders()},
	} {
		r.left = table.count
		if err := dbgen.DbGen(map[dbgen.Table]dbgen.Loader{table.id: r}, []dbgen.Table{table.id}); err != nil && r.left > 0 {
			return err
		}
	}
	return nil
}

// Flush does nothing, since writeRows flushes each file as it closes it.
func (*rows) Flush() error { return nil }

// Load writes one row and those that belong to it. An error is the only way to stop dbgen before a table's end.
func (r *rows) Load(item any) error {
	if r.left == 0 {
		return errors.New("enough rows")
	}
	switch v := item.(type) {
	case *dbgen.Region:
		r.write("region", "%d|%s|%s\n", v.Code, v.Text, v.Comment)
	case *dbgen.Nation:
		r.write("nation", "%d|%s|%d|%s\n", v.Code, v.Text, v.Join, v.Comment)
	case *dbgen.Supp:
		r.write("supplier", "%d|%s|%s|%d|%s|%s|%s\n",
			v.SuppKey, v.Name, v.Address, v.NationCode, v.Phone, dbgen.FmtMoney(v.Acctbal), v.Comment)
	case *dbgen.Cust:
		r.write("customer", "%d|%s|%s|%d|%s|%s|%s|%s\n",
			v.CustKey, v.Name, v.Address, v.NationCode, v.Phone, dbgen.FmtMoney(v.Acctbal), v.MktSegment, v.Comment)
	case *dbgen.Part:
		r.part(v)
	case *dbgen.Order:
		r.order(v)
	default:
		return fmt.Errorf("dbgen gave a %T", item)
	}
	r.left--
	return nil
}

func (r *rows) write(table, format string, fields ...any) {
	fmt.Fprintf(r.out[table], format, fields...)
}

func (r *rows) part(p *dbgen.Part) {
	r.write("part", "%d|%s|%s|%s|%s|%d|%s|%s|%s\n",
		p.PartKey, p.Name, p.Mfgr, p.Brand, p.Type, p.Size, p.Container, dbgen.FmtMoney(p.RetailPrice), p.Comment)
	for i, s := range p.S {
		r.write("partsupp", "%d|%d|%d|%s|%s\n",
			p.PartKey, r.kept.supplierOf(int64(p.PartKey), int64(i)), s.Qty, dbgen.FmtMoney(s.SCost), s.Comment)
	}
}

func (r *rows) order(o *dbgen.Order) {
	r.write("orders", "%d|%d|%c|%s|%s|%s|%s|%d|%s\n", o.OKey, fold(int64(o.CustKey), r.kept.customers()), o.Status,
		dbgen.FmtMoney(o.TotalPrice), o.Date, o.OrderPriority, o.Clerk, o.ShipPriority, o.Comment)
	for _, l := range o.Lines {
		var i int64
		for i < 3 && r.full.supplierOf(int64(l.PartKey), i) != int64(l.SuppKey) {
			i++
		}
		part := fold(int64(l.PartKey), r.kept.parts())
		r.write("lineitem", "%d|%d|%d|%d|%d|%s|%s|%s|%c|%c|%s|%s|%s|%s|%s|%s\n",
			l.OKey, part, r.kept.supplierOf(part, i), l.LCnt, l.Quantity, dbgen.FmtMoney(l.EPrice), dbgen.FmtMoney(l.Discount),
			dbgen.FmtMoney(l.Tax), l.RFlag, l.LStatus, l.SDate, l.CDate, l.RDate, l.ShipInstruct, l.ShipMode, l.Comment)
	}
}
