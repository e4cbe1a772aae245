package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/cluster"
)

// The examples that need Spark state no output, so go test compiles them and does not run them.

func ExampleConnect() {
	ctx := context.Background()
	db, err := cluster.Connect(ctx, "sc://localhost:15002") // as `wherefore cluster up` prints it
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	fmt.Println(db.Read("/data/calls.parquet").GroupBy("Mo").Agg("sum(Dur) AS Minutes").Collect(ctx))
}

func ExampleStart() {
	ctx := context.Background()
	db, err := cluster.Start(ctx, 2)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }() // which also stops the cluster

	fmt.Println(db.From([]struct{ N int }{{1}, {2}, {3}}).Agg("sum(N) AS total").Collect(ctx))
}

// A query of Go rows is checked without the server, which the session does not call until a query runs.
func ExampleOpen() {
	db, err := cluster.Open("sc://localhost:15002")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	calls := db.From([]struct{ Mo, Dur int }{{1, 522}, {1, 364}, {3, 480}})
	schema, err := calls.GroupBy("Mo").Agg("avg(Dur) AS Mean").Schema(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(schema)
	// Output:
	// Mo: integer
	// Mean: float
}
