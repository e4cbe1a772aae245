package notebooks

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMistakesNameTheirLineAndKeepVariables(t *testing.T) {
	got := runCells(t,
		"type sale struct{ Item string; Count int }\nq := db.From([]sale{{\"tea\", 3}, {\"jam\", 12}})\nn := int64(7)",
		"bad := q.\n\tWhere(\"cuont > 10\").\n\tSelect(\"Item\")",
		"fmt.Println(\"before\")\nn, err := bad.Count(ctx)\nfmt.Println(\"after\")",
		"\ndb.Read(\"no-such-file.csv\").Collect(ctx)",
		"func first(v []int) int {\n\treturn v[0]\n}\nfirst(nil)",
		"q := q.Where(\"Count > 10\")\nfmt.Println(n)\nq.Collect(ctx)",
	)
	assert.Empty(t, got[0])
	assert.Empty(t, got[1])

	assert.Equal(t, "before", got[2].Plain())
	assert.Equal(t, `cell 2, line 2: Where("cuont > 10"): no column "cuont"; did you mean "Count"?
  cell 2, line 2 |     Where("cuont > 10").
                 |            ^
  cell 3, line 2 | n, err := bad.Count(ctx)`, got[2].Failure())

	assert.Regexp(t, `^cell 4, line 2: Read\("no-such-file.csv"\)`, got[3].Failure())

	assert.Equal(t, `cell 5, line 2: panic: runtime error: index out of range [0] with length 0
  cell 5, line 2 |     return v[0]
                 |             ^
  cell 5, line 4 | first(nil)
                 | ^`, got[4].Failure())

	assert.Equal(t, "7\n[map[Count:12 Item:jam]]", got[5].Plain())
}

func TestDisplayFailsTheCellAtAMistake(t *testing.T) {
	got := runCells(t,
		"q := db.From([]engine.Row{{\"n\": 1}})\nq",
		"display.Show(q.Select(\"m\"))\nfmt.Println(\"unreached\")",
		"p := whynot.\n\tPattern(`{n: `)\np",
	)
	assert.Contains(t, got[0][0].Data["text/html"], "<table")
	assert.Regexp(t, `^cell 2, line 1: Select\("m"\): no column "m"`, got[1].Failure())
	assert.Empty(t, got[1].Plain())
	assert.Regexp(t, `(?s)^cell 3, line 2: .*cell 3, line 3 \| p`, got[2].Failure())
}

func TestEngineSeesCellTypesAsCompiledCodeWould(t *testing.T) {
	got := runCells(t, `
		type Level int
		type base struct{ ID int }
		type Row struct { base; Level Level; Tags []string; secret string }
		var back []Row
		db.From([]Row{{base{1}, 2, []string{"a"}, "s"}, {}}).Where("Level = $1", Level(2)).Scan(ctx, &back)
		fmt.Printf("%+v\n", back)
		db.From([]engine.Row{{"r": back[0]}}).Collect(ctx)`)
	assert.Empty(t, got[0].Failure())
	assert.Equal(t, "[{base:{ID:1} Level:2 Tags:[a] secret:}]\n[map[r:map[ID:1 Level:2 Tags:[a]]]]", got[0].Plain())
}
