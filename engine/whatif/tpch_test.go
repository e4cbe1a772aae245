package whatif_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/testkit/tpch"
)

func TestTPCHEqualsARerun(t *testing.T) {
	db, folder := open(t), tpch.Slice(t)
	declared, modified := engine.Tables{}, engine.Tables{}
	for _, name := range tpch.Tables {
		declared[name] = db.Read(tpch.Path(folder, name))
		modified[name] = declared[name]
	}
	declared["lineitem"] = whatif.Parameterize(declared["lineitem"], "l_extendedprice", "l_extendedprice * p[l_shipmode]", whatif.Defaults{"p": 1})
	declared["orders"] = whatif.Optional(declared["orders"], "t[o_orderkey % 7]")
	declared["customer"] = whatif.Choice(declared["customer"], "c_mktsegment", "n[c_nationkey]")
	scenario := whatif.Scenario{whatif.Set("p[AIR]", 1.5), whatif.Set("t[3]", 0), whatif.Set("n", "BUILDING").Where("c_nationkey < 5")}
	modified["lineitem"] = modified["lineitem"].With("l_extendedprice", "l_extendedprice * if(l_shipmode = 'AIR', 1.5e0, 1e0)")
	modified["orders"] = modified["orders"].Where("o_orderkey % 7 <> 3")
	modified["customer"] = modified["customer"].With("c_mktsegment", "if(c_nationkey < 5, 'BUILDING', c_mktsegment)")

	for n := 1; n <= testengine.Cases(tpch.Queries); n++ {
		t.Run(fmt.Sprint("Q", n), func(t *testing.T) {
			// The views give every query all three families, whichever tables it reads.
			pe := provision(t, db.SQL(tpch.Query(n), declared), using(declared["lineitem"], declared["orders"], declared["customer"])...)
			want, got := collect(t, db.SQL(tpch.Query(n), modified)), eval(t, pe, scenario...)
			require.True(t, sameRows(want, got, true), "want %v\n got %v", want, got)
		})
	}
}
