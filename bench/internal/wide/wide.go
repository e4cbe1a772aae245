// Package wide makes a gigabyte of Parquet with 500 nested attributes, and asks questions that only a swap answers.
package wide

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/wherefore-kernel/wherefore/bench/internal/measure"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// A row has an id and 25 structs of one shape, each with 20 attributes.
const (
	rows  = 640_000
	parts = 25
)

// The query flattens one part, and the missing answer is in another part of one row.
const (
	Written   = 7
	Meant     = 12
	soughtRow = 312_345
)

// Path is the file in a folder.
func Path(dir string) string { return filepath.Join(dir, "wide.parquet") }

// Part names the n-th struct, from 1.
func Part(n int) string { return fmt.Sprintf("part_%02d", n) }

func part(n int) string {
	drawn := 0
	draw := func(values int) string {
		drawn++
		return fmt.Sprintf("(hash(id * 1000 + %d) %% %d)::BIGINT", n*30+drawn, values)
	}
	text := func(values int) string { return "'x' || hex(" + draw(values) + ")" }
	day := func() string { return "DATE '2020-01-01' + " + draw(2000) + "::INTEGER" }
	tag := func() string { return "{name: " + text(5000) + ", weight: " + draw(100) + "}" }
	return fmt.Sprintf(`{title: %s, code: %s, kind: %s, score: 1 + %s, views: %s, likes: %s, price: %s / 100, rate: %s / 10,
		opened: %s, closed: %s, owner: {login: %s, city: %s, country: %s, age: %s, karma: %s, posts: %s},
		size: {width: %s, height: %s}, tags: [%s, %s]} AS %s`,
		text(1<<50), text(1<<30), text(20), draw(100), draw(1e6), draw(1e4), draw(1e6), draw(1000), day(), day(),
		text(1<<24), text(3000), text(200), draw(90), draw(1e6), draw(5000), draw(4000), draw(4000), tag(), tag(), Part(n))
}

// Ensure writes the file, unless the folder has it.
func Ensure(ctx context.Context, dir string) error {
	columns := []string{"id"}
	for n := 1; n <= parts; n++ {
		columns = append(columns, part(n))
	}
	return measure.Store(ctx, Path(dir), fmt.Sprintf("SELECT %s FROM range(%d) AS ids(id)", strings.Join(columns, ", "), rows))
}

// Question is a query and an answer that it lacks.
type Question struct {
	query   *engine.Frame
	missing *whynot.Tree
}

// Ask asks for a title, which only a look at the data can place.
func Ask(ctx context.Context, db *engine.Session, dir string) (Question, error) {
	all := db.Read(Path(dir))
	sought, err := all.Where("id = $1", soughtRow).Select(Part(Meant) + ".title").Collect(ctx)
	if err != nil {
		return Question{}, err
	}
	query := all.Flatten(Part(Written)).Where("score > 0").Explode("tags", "t").Select("title", "t.name")
	return Question{query, whynot.Pattern(`{title: $1, name: ?}`, sought[0]["title"])}, nil
}

// Explain fails unless the swap that was meant is listed, and was verified.
func (q Question) Explain(ctx context.Context, opt whynot.Option) error {
	report, err := whynot.Explain(ctx, q.query, q.missing, opt)
	if err != nil {
		return err
	}
	for _, e := range report.Explanations {
		best := e.Repairs[0]
		if len(best.Changes) == 1 && best.Changes[0].After == Part(Meant) && best.Verified {
			return nil
		}
	}
	return fmt.Errorf("the swap to %s is not listed:\n%s", Part(Meant), report)
}
