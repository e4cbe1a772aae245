package whynot_test

import (
	"context"
	"fmt"
	"log"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

func ExampleExplain() {
	db, err := engine.Open()
	if err != nil {
		log.Fatal(err)
	}
	q := db.Read("../testdata/tweets.jsonl").
		Flatten("retweeted").
		Where("count > 10").
		Explode("mentions", "m").
		Select("text", "m.name")

	report, err := whynot.Explain(context.Background(), q, whynot.Pattern(`{name: "Jay", text: ?}`),
		whynot.Alternatives("retweeted", "quoted"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report)
	// Output:
	// 1. Where count > 10 → count > 0   +1 −0
	//    or Where count > 10 → count < 10   +1 −2
	// 2. Flatten retweeted → quoted   +1 −2
}

func ExamplePattern() {
	fmt.Println(whynot.Pattern(`{year: >= $1, authors: [{name: "Ada"}, *], ..city: "NY"}`, 2019))
	// Output:
	// row
	// ├─ year: >= 2019
	// ├─ authors
	// │  ├─ member
	// │  │  └─ name: "Ada"
	// │  └─ * (any other members)
	// └─ ..city: "NY"
}
