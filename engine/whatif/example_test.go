package whatif_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/display"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
)

func Example() {
	ctx := context.Background()
	db, _ := engine.Open()
	defer func() { _ = db.Close() }()

	plans := whatif.Parameterize(db.Read("testdata/plans.csv"), "Price", "Price * p[Plan] + s[Plan]", whatif.Defaults{"p": 1, "s": 0})
	revenue := db.Read("testdata/calls.csv").Join(db.Read("testdata/cust.csv"), "Num").Join(plans, "Plan").
		GroupBy("Mo").Agg("sum(Dur * Price) AS Revenue")
	pe, err := whatif.Provision(ctx, revenue)
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := pe.Eval(ctx, whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0), whatif.Set("s[Plan2]", 0.3))
	if err != nil {
		log.Fatal(err)
	}
	display.Show(pe, outcome)
	// Output:
	// Mo   Revenue
	// ---  ---------------------------------------------------------
	// Feb  5.7·p[Plan1] + 33.4·p[Plan2] + 57·s[Plan1] + 167·s[Plan2]
	// Jan  4.3·p[Plan1] + 23.2·p[Plan2] + 43·s[Plan1] + 116·s[Plan2]
	// Scenarios are computed in Go, with no query. 2 polynomials, 8 monomials, 4 variables; separated layout, compiled
	// Mo   baseline  Revenue  change
	// ---  --------  -------  ------
	// Feb      39.1    55.23  +16.13
	// Jan      27.5    38.67  +11.17
	// 2 rows, 2 changed
}

func ExampleUsing() {
	ctx := context.Background()
	db, _ := engine.Open()
	defer func() { _ = db.Close() }()

	calls, cust, plans := db.Read("testdata/calls.csv"), db.Read("testdata/cust.csv"), db.Read("testdata/plans.csv")
	byZip := whatif.Parameterize(cust.Join(plans, "Plan"), "Price", "Price * z[Zip]", whatif.Defaults{"z": 1})
	pe, err := whatif.Provision(ctx, calls.Join(cust, "Num").Join(plans, "Plan").Agg("sum(Dur * Price) AS Revenue"), whatif.Using(byZip))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(pe.Solve(ctx, "z[10002]", whatif.CellOf("Revenue"), 86.6))

	_, err = whatif.Provision(ctx, plans.Select("Price"), whatif.Using(byZip))
	fmt.Println(errors.Is(err, whatif.ErrUnanswerable))
	// Output:
	// 1.5 <nil>
	// true
}
