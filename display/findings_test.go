package display_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/why"
)

func TestAFindingShowsItsMessagePlaceRowsAndRepair(t *testing.T) {
	db, path := open(t), filepath.Join(t.TempDir(), "orders.csv")
	require.NoError(t, os.WriteFile(path, []byte("id,coupon\n101,\n102,\n103,\n104,\n105,\n106,\n107,VIP\n"), 0o644))
	orders := db.Read(path)
	found := must(why.Audit(t.Context(), db.SQL("SELECT id\nFROM orders\nWHERE coupon = NULL", engine.Tables{"orders": orders})))
	require.Len(t, found.List, 1)

	shown := render(t, found)
	card := parse(t, shown).all(".wherefore-finding")[0]
	assert.Equal(t, "1 "+found.List[0].Message+" null-comparison", card.all("summary")[0].text())
	assert.Regexp(t, `Where \(operator 2, line 3 of the SQL at findings_test.go, line \d+\).*105.*The first 5 rows.*coupon IS NULL.*Verified: adds 6 rows.*Repaired SQL`, card.text())
	assert.Regexp(t, `^2 Where coupon = NULL 1 null-comparison`, parse(t, shown).all(".wherefore-mark")[0].text())
	assert.NotContains(t, card.text(), "106")
	assert.Regexp(t, `(?s)^1\. null-comparison: .*\n   101 .*\n   Repair: Where coupon = NULL → coupon IS NULL`, shown["text/plain"])
	assert.Equal(t, shown, render(t, found.List[0]))

	many := &why.Findings{List: slices.Repeat(found.List, 12), Notes: []string{"a note"}}
	assert.Regexp(t, `^12 findings.*The gravest 10 are shown.*a note The query`, page(t, many).text())
	assert.Equal(t, (&why.Findings{}).String(), page(t, must(why.Audit(t.Context(), orders))).text())
	assert.Contains(t, page(t, why.Finding{Message: "made by hand"}).text(), "made by hand")

	require.NoError(t, os.WriteFile(path, []byte("id,coupon\n999,\n1,VIP\n"), 0o644))
	assert.Contains(t, page(t, found).text(), "orders.csv has changed since Audit read it")
}
