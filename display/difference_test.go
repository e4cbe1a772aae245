package display_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/engine/why"
)

func TestADifferenceShowsEachChangedValue(t *testing.T) {
	db := open(t)
	before := db.SQL("FROM (VALUES (1, 'tea', 4.50, 0.3::DOUBLE), (2, 'jam', 3.00, 1), (3, 'egg', 1.00, 1)) t(id, item, price, f)", nil)
	after := db.SQL("FROM (VALUES (1, 'tea ', 5.25, 0.30000000000000004::DOUBLE), (3, 'egg', 1.00, 1), (4, NULL, 2.00, 1)) t(id, item, price, f)", nil)
	shown := render(t, must(why.Diff(t.Context(), before, after, "id")))
	assert.Contains(t, shown["text/plain"], `
  id  item                price                          f
  --  ------------  -----------  -------------------------
≠  1  tea → "tea "  4.50 → 5.25  0.3 → 0.30000000000000004
−  2  jam                  3.00                          1
+  4  NULL                 2.00                          1
`)
	root := parse(t, shown)
	assert.Equal(t, []string{"tea", "4.50", "0.3"}, texts(root.all("del")))
	assert.Contains(t, root.text(), "price: 1 value changed, by +0.75 in total")
	assert.Contains(t, root.text(), "1 value of f changed only after the 11th digit")
	assert.Contains(t, render(t, must(why.Diff(t.Context(), before.Drop("f"), after)))["text/plain"], "−  1  tea      4.50\n+  1  \"tea \"   5.25")
	assert.Contains(t, page(t, must(why.Diff(t.Context(), before, after))).text(), "0.30000000000000004")
	assert.Empty(t, page(t, must(why.Diff(t.Context(), before, before))).all("table"))
}

func TestALargeDifferenceShowsEachKindOfChange(t *testing.T) {
	db := open(t)
	before := db.SQL("SELECT i, repeat('x', 500) || 'old' AS s, i AS n FROM range(100) t(i)", nil)
	after := db.SQL("SELECT i, repeat('x', 500) || 'new' AS s, i::TEXT AS n FROM range(50, 102) t(i)", nil)
	text := render(t, must(why.Diff(t.Context(), before, after, "i")))["text/plain"]
	assert.Equal(t, []int{9, 9, 2}, []int{strings.Count(text, "\n≠"), strings.Count(text, "\n−"), strings.Count(text, "\n+")})
	assert.Regexp(t, `…x+old → …x+new`, text)
	assert.Contains(t, text, "20 of the 102 rows that differ")
}

func TestADifferenceShowsNoRowsOfAFileThatChangedSince(t *testing.T) {
	db, path := open(t), filepath.Join(t.TempDir(), "saved.csv")
	require.NoError(t, os.WriteFile(path, []byte("n\n1\n"), 0o644))
	d := must(why.Diff(t.Context(), db.Read(path), db.SQL("SELECT 22 AS n", nil)))
	require.NoError(t, os.WriteFile(path, []byte("n\n22\n"), 0o644))
	assert.Regexp(t, `1 row added, 1 removed.*saved.csv has changed since Diff read it`, page(t, d).text())
}
