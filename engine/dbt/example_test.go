package dbt_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/dbt"
)

func ExampleProject_Test() {
	ctx := context.Background()
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	project, err := dbt.Load(ctx, db, "../../notebooks/data/dbt_shop/target/manifest.json")
	if err != nil {
		log.Fatal(err)
	}
	result, err := project.Test(ctx, "unique_orders_order_id")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status, result.Causes[0].Operator.Kind, result.Causes[0].Operator.Position)
	// Output: fail Join models/marts/orders.sql:22
}
