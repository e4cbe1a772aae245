package why_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func ExampleTrace() {
	ctx := context.Background()
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	q := db.SQL("SELECT sum(total) AS revenue FROM orders JOIN payments USING (id)", engine.Tables{
		"orders":   db.From([]engine.Row{{"id": 101, "total": 120}, {"id": 102, "total": 80}}),
		"payments": db.From([]engine.Row{{"id": 101}, {"id": 101}, {"id": 102}}),
	})
	lineage, err := why.Trace(ctx, q, whynot.Pattern("{revenue: 320}"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(lineage.Source("orders").Where("times > 1").Collect(ctx))
	fmt.Println(db.Close())
	// Output:
	// [map[id:101 times:2 total:120]] <nil>
	// <nil>
}
