package main

// This file says what varies in each query of TPC-H: rows by a dimension, and a price if the query reads one.

import (
	"fmt"
	"strings"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/sql/quote"
)

// variation is a declaration with a scenario, which deletes the rows that have some keys, or else raises their price by a tenth.
type variation struct {
	table, key string
	keys       []any
	price      string // empty for Optional
}

// everyTenthSupplier has a thousand of the ten thousand keys.
var everyTenthSupplier = func() (keys []any) {
	for key := 10; key <= 10_000; key += 10 {
		keys = append(keys, key)
	}
	return keys
}()

var (
	noAirOrMail  = variation{table: "lineitem", key: "l_shipmode", keys: []any{"AIR", "MAIL"}}
	noUrgent     = variation{table: "orders", key: "o_orderpriority", keys: []any{"1-URGENT"}}
	noSegment    = variation{table: "customer", key: "c_mktsegment", keys: []any{"AUTOMOBILE"}}
	noCustomers  = variation{table: "customer", key: "c_nationkey", keys: []any{1, 6, 7, 12, 20}}
	noNations    = variation{table: "supplier", key: "s_nationkey", keys: []any{7, 12}}
	noSuppliers  = variation{table: "supplier", key: "s_suppkey", keys: everyTenthSupplier}
	noDeliveries = variation{table: "lineitem", key: "l_suppkey", keys: everyTenthSupplier}
	noMaker      = variation{table: "part", key: "p_mfgr", keys: []any{"Manufacturer#1"}}
	noBrand      = variation{table: "part", key: "p_brand", keys: []any{"Brand#12"}}

	dearerAir      = variation{table: "lineitem", key: "l_shipmode", keys: []any{"AIR"}, price: "l_extendedprice"}
	dearerSupplies = variation{table: "partsupp", key: "ps_suppkey", keys: everyTenthSupplier, price: "ps_supplycost"}
	dearerUrgent   = variation{table: "orders", key: "o_orderpriority", keys: []any{"1-URGENT"}, price: "o_totalprice"}
	largerBalances = variation{table: "customer", key: "c_mktsegment", keys: []any{"AUTOMOBILE"}, price: "c_acctbal"}
)

// tpchVariations has those of each query, from Q1 on.
var tpchVariations = [][]variation{
	{noAirOrMail, noDeliveries, dearerAir},
	{noNations, dearerSupplies},
	{noAirOrMail, dearerAir},
	{noAirOrMail},
	{noSuppliers, dearerAir},
	{noAirOrMail, dearerAir},
	{noAirOrMail, dearerAir},
	{noNations, dearerAir},
	{noMaker, dearerAir},
	{noCustomers, dearerAir},
	{noSuppliers, dearerSupplies},
	{noUrgent},
	{noUrgent},
	{noBrand, dearerAir},
	{noAirOrMail, dearerAir},
	{noMaker},
	{noAirOrMail, dearerAir},
	{noAirOrMail, noSegment, dearerUrgent},
	{noBrand, dearerAir},
	{noAirOrMail},
	{noAirOrMail},
	{noSegment, largerBalances},
}

// family gives the name of the variables, and the scenario's value for them.
func (v variation) family() (name string, value float64) {
	if v.price == "" {
		return "t", 0
	}
	return "p", 1.1
}

func (v variation) variable() string {
	name, _ := v.family()
	return name + "[" + v.key + "]"
}

func (v variation) declare(table *engine.Frame) *engine.Frame {
	if v.price == "" {
		return whatif.Optional(table, v.variable())
	}
	return whatif.Parameterize(table, v.price, v.price+" * "+v.variable(), whatif.Defaults{"p": 1})
}

func (v variation) scenario() whatif.Scenario {
	name, value := v.family()
	return lists.Map(v.keys, func(key any) whatif.Assignment { return whatif.Set(name, value).At(key) })
}

// change gives the table after the scenario, from a FROM clause that reads it as it is.
func (v variation) change(from string) string {
	picked := v.key + " % 10 = 0" // a list of a thousand would slow the rerun
	if len(v.keys) < len(everyTenthSupplier) {
		picked = v.key + " IN (" + strings.Join(lists.Map(v.keys, func(key any) string { return quote.Text(fmt.Sprint(key)) }), ", ") + ")"
	}
	if v.price == "" {
		return from + " WHERE NOT " + picked
	}
	return fmt.Sprintf("SELECT * REPLACE (%s * if(%s, 1.1e0, 1e0) AS %[1]s) %[3]s", v.price, picked, from)
}
