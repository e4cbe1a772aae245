package engine_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/engine"
)

func Example() {
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	rows, err := db.Read("testdata/tweets.jsonl").
		Flatten("retweeted").
		Where("count > $1", 10).
		Explode("mentions", "m").
		Select("text", "m.name").
		Collect(context.Background())
	fmt.Println(rows, err)
	// Output: [map[name:Sue text:Hi] map[name:Tom text:Hi]] <nil>
}

func ExampleSession_SQL() {
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	q := db.SQL(`
		SELECT city, count(*) AS people
		FROM (SELECT a.city FROM people, unnest(address1) AS a WHERE name <> $1)
		GROUP BY ALL
		HAVING people > 1`,
		engine.Tables{"people": db.Read("testdata/addresses.jsonl")}, "Ann")

	operators, err := q.Plan(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(operators)
	fmt.Println(q.Collect(context.Background()))
	// Output:
	// 1. Read testdata/addresses.jsonl
	// 2. Explode unnest(address1) AS a
	// 3. Where name <> $1
	// 4. Select a.city
	// 5. Agg count(*) BY ALL
	// 6. Where people > 1
	// 7. Select city, count(*) AS people
	// [map[city:LA people:2] map[city:NY people:2]] <nil>
}

func ExampleFrame_Scan() {
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	type sale struct {
		Shop  string
		Item  string
		Price int
	}
	var shops []struct {
		Shop  string
		Sales []struct {
			Item  string
			Price int
		}
	}
	err = db.From([]sale{{"north", "tea", 3}, {"south", "jam", 5}, {"north", "bread", 2}}).
		Nest("sales", "item", "price").
		Scan(context.Background(), &shops)
	fmt.Println(shops, err)
	// Output: [{north [{bread 2} {tea 3}]} {south [{jam 5}]}] <nil>
}

func ExampleFrame_LeftJoin() {
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = db.Close() }()

	people := db.From([]engine.Row{{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bob"}})
	calls := db.From([]engine.Row{{"id": 1, "minutes": 4}, {"id": 1, "minutes": 6}})
	fmt.Println(people.LeftJoin(calls, "id").GroupBy("name").Agg("sum(minutes) AS total").Collect(context.Background()))
	// Output: [map[name:Ann total:10] map[name:Bob total:<nil>]] <nil>
}

func ExampleLit() {
	fmt.Println(engine.Name("Last Name") + " IN (" + engine.Lit("O'Hara") + ", " + engine.Lit("Li") + ")")
	// Output: "Last Name" IN ('O''Hara', 'Li')
}
