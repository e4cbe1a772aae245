package display_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/engine/why"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
)

// views makes a value of each kind, with a text as a name, a datum and a key.
func views(t *testing.T, text string) map[string]any {
	ctx, name, quoted := t.Context(), engine.Name(text), engine.Lit(text)
	rows := open(t).From([]engine.Row{{text: 2.0, "k": text, "nest": engine.Row{text: []string{text, text, text, text, text, text}}}})
	q := rows.Where("k <> " + quoted)
	missing := whynot.Pattern(fmt.Sprintf("{%q: ?, k: $1}", text), text)
	pe := provision(t, whatif.Parameterize(rows.Drop("nest"), text, name+" * p[k]", whatif.Defaults{"p": 1}).Where(name+" > 0"))
	require.NoError(t, pe.Define(ctx, text, whatif.Set("p", 2).At(text)))
	return map[string]any{
		"comparison": must(pe.Compare(ctx)),
		"waterfall":  must(pe.Split(ctx, whatif.CellOf(text), whatif.Named(text))),
		"frame":      rows, "schema": must(rows.Schema(ctx)), "plan": must(q.Plan(ctx)), "pattern": missing,
		"report":      must(whynot.Explain(ctx, q, missing)),
		"difference":  must(why.Diff(ctx, rows.With("s", quoted), rows.With(text, name+" + 1").With("s", "k || 'x'"), "k")),
		"findings":    must(why.Audit(ctx, rows.Where("nullif(k, "+quoted+") = NULL").Select(name, "k"))),
		"lineage":     must(why.Trace(ctx, rows.Explode("nest."+name, "m").GroupBy("k").Agg("sum("+name+") AS "+name), whynot.Pattern("{k: $1}", text))),
		"provenance":  pe,
		"outcome":     must(pe.Eval(ctx, whatif.Set("p", 2))),
		"outcomes":    must(pe.EvalMany(ctx, []whatif.Scenario{{whatif.Set("p", 2)}})),
		"sweep":       must(pe.Sweep(ctx, "p", 1, 2, 3)),
		"sensitivity": must(pe.Sensitivity(ctx, whatif.CellOf(text))),
		"explorer":    must(pe.Explore(ctx)),
	}
}

var (
	ourElements   = strings.Fields("html head body div span b i br img details summary table thead tbody tr th td del ins nobr sub sup pre code blockquote style")
	ourAttributes = strings.Fields("class style title alt src open name colspan type")
	ourCommands   = strings.Fields(`\begin \end \hline \text \cdot \quad \backslash \wedge \sim \grave \\ \{ \} \$ \& \# \% \_`)
	command       = regexp.MustCompile(`\\(?:[A-Za-z]+|\S)`)
)

func TestMarkupStaysTextInEveryView(t *testing.T) {
	for _, text := range []string{`</td><script>&lt;`, `"><u onload='x'>`, `$a$ \(b\) \N`, `}\def\x{%#&_^~`, `]]></text><a>`, `--></style>@import`} {
		for name, value := range views(t, text) {
			t.Run(name+" "+text, func(t *testing.T) {
				shown := render(t, value)
				root := parse(t, shown)
				for n := range root.Descendants() {
					if n.Type == html.CommentNode {
						assert.Empty(t, n.Data)
						continue
					}
					if n.Parent.Data == "style" {
						assert.NotRegexp(t, `[{@]`, n.Data, "it could be read as CSS")
						continue
					}
					if n.Type == html.TextNode {
						assert.NotRegexp(t, `[$\\].|.[$\\]`, n.Data, "MathJax would find a delimiter")
						continue
					}
					assert.Contains(t, ourElements, n.Data)
					for _, a := range n.Attr {
						assert.Contains(t, ourAttributes, a.Key)
					}
				}
				for _, img := range root.all("img") {
					names, words := img.drawing(t)
					assert.Subset(t, []string{"svg", "g", "path", "marker", "text"}, names)
					if name == "sweep" || name == "sensitivity" {
						assert.Contains(t, strings.Join(words, "\n"), text)
					}
				}
				spellings := []string{text, strings.Trim(fmt.Sprintf("%q", text), `"`), engine.Lit(text)}
				for i, spelling := range spellings {
					spellings[i] = regexp.QuoteMeta(spelling)
				}
				assert.Regexp(t, strings.Join(spellings, "|"), root.text())
				assert.Regexp(t, strings.Join(spellings, "|"), exported(t, shown).text())
				if name == "provenance" {
					assertInertLaTeX(t, shown["text/latex"])
				}
			})
		}
	}
}

// assertInertLaTeX checks that only our own commands occur, and that no special character stands bare.
func assertInertLaTeX(t *testing.T, latex string) {
	t.Helper()
	require.NotEmpty(t, latex)
	assert.Subset(t, ourCommands, command.FindAllString(latex, -1))
	assert.NotRegexp(t, `\\text\{[^}]*[\\{$%#&_^~]`, latex)
	bare, depth := command.ReplaceAllString(latex, ""), 0
	for _, r := range bare {
		depth += map[rune]int{'{': 1, '}': -1}[r]
		require.GreaterOrEqual(t, depth, 0)
	}
	assert.Zero(t, depth)
	assert.NotRegexp(t, `[$%#~]`, strings.ReplaceAll(bare, "$$", ""))
}

// Each test of size leans on render, which fails past 200 KB, and on page, which fails if only plain text is left.

func TestEveryViewOfLongTextIsSmall(t *testing.T) {
	for name, value := range views(t, strings.Repeat(`<$"&\`, 5000)) {
		t.Run(name, func(t *testing.T) { assert.Contains(t, page(t, value).text(), "…") })
	}
	assert.Contains(t, render(t, make([]int, 1_000_000))["text/plain"], "more bytes are not shown")
}

func TestWideAndDeepValuesAreCut(t *testing.T) {
	long, wide := strings.Repeat(`$<`, 200), engine.Row{}
	var deep any = long
	for range 40 {
		deep = engine.Row{"a": deep, "b": []string{long, long}}
	}
	for i := range 300 {
		wide[fmt.Sprint(long, i)] = long
	}
	db := open(t)
	times := db.From(make([]struct{ I int }, 25))
	assert.Regexp(t, `\d+ more columns not shown`, page(t, db.From([]engine.Row{wide}).Join(times, "true")).text())
	assert.Contains(t, page(t, db.From([]engine.Row{{"deep": deep, "wide": wide}}).Join(times, "true")).text(), "more not shown")

	huge := engine.Schema{}
	for i := range 200 {
		huge.Columns = append(huge.Columns, engine.Field{Name: fmt.Sprint(long, i), Type: "struct", Fields: make([]engine.Field, 100)})
	}
	assert.Contains(t, page(t, huge).text(), "attributes not shown")
	assert.Contains(t, page(t, whynot.Pattern("{"+strings.Repeat(`a: "$$$$<<<<", `, 450)+"b: 1}")).text(), "more parts not shown")
}

func TestAHugeQueryKeepsItsBlamedOperators(t *testing.T) {
	q := open(t).From([]engine.Row{{"n": 1}})
	for i := range 200 {
		if q = q.With("pad", engine.Lit(strings.Repeat("$< ", 60))); i == 100 {
			q = q.Where("n > 5")
		}
	}
	report := explain(t, q, "{n: 1}")
	for range 4 {
		report.Explanations = append(report.Explanations, report.Explanations...)
	}
	shown := page(t, report).text()
	assert.Regexp(t, `102 operators: From, With × 101.*103 Where n > 5.* 99 operators: With × 99`, shown)
	assert.Regexp(t, `16 explanations.*The best \d are shown`, shown)
	assert.Contains(t, shown, "too long to show here")
}
