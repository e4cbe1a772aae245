package notebooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

func TestInJupyterLab(t *testing.T) {
	l := startLab(t)
	t.Run("Binder's link", func(t *testing.T) {
		p := l.visit(t, "/lab/tree/"+manual.BinderPath(t)) // where Binder sends a labpath
		require.Empty(t, p.runAll())
		p.await(`all(".wherefore-explanation").length`)
	})
	t.Run("why-not", func(t *testing.T) { chooseAnExplanation(t, l) })
	t.Run("a large query", func(t *testing.T) { readALargeReport(t, l) })
	t.Run("export", func(t *testing.T) { exportSanitised(t, l) })
	t.Run("what-if", func(t *testing.T) { moveTheControls(t, l) })
	t.Run("restart", func(t *testing.T) { loseTheKernel(t, l) })
	t.Run("TeX and media", func(t *testing.T) { typesetOnlyWhatIsTeX(t, l) })
	t.Run("progress", func(t *testing.T) { watchALongQuery(t, l) })
}

// assertUntrustedKeepsItsStyles compares each saved view with what the sanitizer has left of it.
func assertUntrustedKeepsItsStyles(t *testing.T, p tab) {
	p.await(`all(".jp-RenderedHTML > .wherefore").length ==
		notebook().cells.flatMap(c => c.outputs ?? []).filter(o => o.data?.["text/html"]).length`)
	lost := ask[[]string](p, `notebook().cells.flatMap(c => c.outputs ?? []).filter(o => o.data?.["text/html"]).flatMap((o, i) => {
		const saved = all(".wherefore *", new DOMParser().parseFromString(o.data["text/html"], "text/html"));
		const shown = all(".wherefore *", all(".jp-RenderedHTML")[i]);
		return saved.flatMap((e, j) => e.tagName != shown[j]?.tagName ? [e.tagName] :
			[...[...e.style].filter(name => e.style[name] != shown[j].style[name]), ...e.getAttributeNames().filter(name => !shown[j].hasAttribute(name))]);
	})`)
	assert.Subset(t, []string{"name", "user-select", "tab-size"}, lost, "only these conveniences may go")
}

func chooseAnExplanation(t *testing.T, l *lab) {
	const (
		report = `cell("Alternatives")`
		second = `all(".wherefore-explanation > summary", ` + report + `)[1]`
		opened = `all(".wherefore-explanation", ` + report + `).map(card => card.open)`
	)
	p := l.open(t, "01-why-not.ipynb")
	assertUntrustedKeepsItsStyles(t, p)
	p.click(second)
	assert.Equal(t, []bool{true, true}, ask[[]bool](p, opened), "untrusted, both stay open")

	require.Empty(t, p.runAll())
	p.await(second)
	assert.Equal(t, []string{"Where"}, ask[[]string](p, `marks(`+report+`).map(m => m.querySelector("b").textContent)`))
	assert.NotContains(t, ask[string](p, report+".innerText"), "Moin")
	p.click(second)
	assert.Equal(t, []bool{false, true}, ask[[]bool](p, opened))
	assert.Regexp(t, `(?s)retweeted → quoted.*\+ tweets.Flatten\("quoted"\).*Moin\s+Jay.*1 row lost here`, ask[string](p, report+".innerText"))

	const source = `all(".wherefore-explanation", ` + report + `)[1].querySelector(".wherefore-source")`
	p.click(source + ".previousSibling")
	p.click(source)
	assert.Equal(t, `tweets.Flatten("quoted").
	Where("count > 10").
	Explode("mentions", "m").
	Select("text", "m.name")`, ask[string](p, "String(getSelection()).trim()"), "one click selects the code")
}

// readALargeReport asks about a query of 40 CTEs, in a small window.
func readALargeReport(t *testing.T, l *lab) {
	query := "%%sql q\nWITH step0 AS (SELECT n FROM range(5) t(n))"
	for i := 1; i < 40; i++ {
		query += fmt.Sprintf(",\nstep%d AS (\n  SELECT n FROM step%d\n  %s\n)", i, i-1, map[bool]string{true: "WHERE n > 2", false: "ORDER BY n"}[i == 20])
	}
	const report, fold = `cell("%whynot")`, `all(".wherefore-aside", cell("%whynot"))[3]`
	p := l.open(t, l.write(t, "large.ipynb", query+"\nFROM step39", "%whynot q n = 1"))
	p.do(chromedp.EmulateViewport(1280, 800))
	require.Empty(t, p.runAll())
	p.await(report + `.querySelector(".wherefore-graph")`)
	assert.Contains(t, ask[string](p, report+`.querySelector("summary").innerText`), "The row is lost at the filter in step20 (cell 1, line 81)")
	assert.Less(t, ask[float64](p, report+`.querySelector("table").getBoundingClientRect().bottom - `+report+`.getBoundingClientRect().top`),
		ask[float64](p, `document.querySelector(".jp-Notebook").clientHeight`), "the rows are on the first screen")
	assert.True(t, ask[bool](p, `all(".jp-OutputArea-output, .wherefore-graph", `+report+`).every(e => e.scrollWidth <= e.clientWidth)`), "nothing is cut off")
	assert.NotContains(t, ask[string](p, fold+".innerText"), "OrderBy")
	p.click(fold + ".firstChild")
	assert.Regexp(t, `(?s)^step3 .*OrderBy n.*cell 1, line 13`, ask[string](p, fold+".innerText"))
}

// exportSanitised takes the pages that the menu's export gives by default.
func exportSanitised(t *testing.T, l *lab) {
	ctx, stop := chromedp.NewContext(l.browser)
	t.Cleanup(stop)
	p := tab{t, ctx}
	for name, want := range map[string]string{
		"01-why-not.ipynb": `(?s)The row is lost at the filter.*\+ +Hello +Jay`,
		"07-what-if.ipynb": `(?s)Chart: .*The numbers.*Jan`,
	} {
		p.do(chromedp.Navigate(l.root + "/nbconvert/html/notebooks/" + name + "?sanitize_html=true&token=" + l.token))
		text := ask[string](p, `all(".jp-OutputArea").map(e => e.innerText).join("\n")`)
		assert.Regexp(t, want, text)
		assert.NotRegexp(t, `</\w+>|<(style|details|img|!--)`, text)
	}
}

func moveTheControls(t *testing.T, l *lab) {
	const sliders, menus = `cell("whatif.Slider")`, `cell("Explore(ctx)")`
	january := func(within string) string {
		return `all("tr", ` + within + `).find(row => row.cells[0].textContent == "Jan").cells[2].textContent`
	}
	// follows waits until the outcome is that of the first slider's value, which it works out by itself.
	follows := func(p tab, was float64) float64 {
		const readout = sliders + `.querySelector(".widget-readout").textContent`
		p.await(fmt.Sprintf("%s != %v && Math.abs(%s - (4.3 * %[1]s + 23.2)) < 1e-9", readout, was, january(sliders)))
		value, err := strconv.ParseFloat(ask[string](p, readout), 64)
		require.NoError(t, err)
		return value
	}
	p := l.open(t, "07-what-if.ipynb")
	assertUntrustedKeepsItsStyles(t, p)
	assert.Equal(t, "27.5", ask[string](p, january(sliders)), "the static outcome")

	refusals := p.runAll()
	require.Len(t, refusals, 1)
	assert.Contains(t, refusals[0], "unanswerable")
	p.drag(sliders+`.querySelector(".noUi-handle")`, 60)
	value := follows(p, 1)
	assert.Greater(t, value, 1.0)
	assert.Len(t, ask[[]any](p, `all("table", `+sliders+`).map(t => 0)`), 1, "it changes in place")

	p.await(menus + `.querySelector("select")`)
	ask[bool](p, `Object.assign(`+menus+`.querySelector("select"), {value: "deleted"}).dispatchEvent(new Event("change", {bubbles: true}))`)
	p.await(january(menus) + ` == "22.7"`) // customer 555-465 has left

	ask[bool](p, `(await jupyterapp.commands.execute("docmanager:save"), true)`)
	again := l.open(t, "07-what-if.ipynb")
	again.drag(sliders+`.querySelector(".noUi-handle")`, -120)
	assert.Less(t, follows(again, value), value, "a page that is loaded anew follows too")
}

func typesetOnlyWhatIsTeX(t *testing.T, l *lab) {
	const key = `$a$ \(b\) {_^%#&~`
	p := l.open(t, l.write(t, "tex.ipynb",
		"rows := db.From([]engine.Row{{\"k\": `"+key+"`, \"v\": 2}})"+`
		pe, err := whatif.Provision(ctx, whatif.Parameterize(rows, "v", "v * p[k]", whatif.Defaults{"p": 1}))
		display.Show(rows, pe) // views
		pe.Explore(ctx)`,
		`import ("image"; "math"; "gonum.org/v1/plot"; "gonum.org/v1/plot/plotter")
		shown, err := display.Render(ctx, pe) // media
		p := plot.New()
		p.Add(plotter.NewFunction(math.Sin))
		display.Show(display.HTML("<u>own</u>"), display.Markdown("*own*"), display.SVG("<svg width='7' height='7'/>"),
			image.NewGray(image.Rect(0, 0, 9, 9)), p)
		display.LaTeX(shown["text/latex"])`))
	require.Empty(t, p.runAll())
	p.await(`all("mjx-container", cell("// media")).length == 3`)
	assert.Zero(t, ask[int](p, `all("mjx-merror, [mathcolor=red]").length`))
	p.await(`cell("// views").querySelector(".widget-label")?.textContent == ` + strconv.Quote("p["+key+"]"))
	assert.Zero(t, ask[int](p, `all("mjx-container", cell("// views")).length`))
	assert.Equal(t, key, ask[string](p, `cell("// views").querySelector("td").textContent`))

	assert.Equal(t, []string{"own", "own"}, ask[[]string](p, `all(".jp-OutputArea :is(u, em)", cell("// media")).map(e => e.textContent)`))
	p.await(`all(".jp-OutputArea img", cell("// media")).map(image => image.naturalWidth) == "7,9,576"`)
}

func watchALongQuery(t *testing.T, l *lab) {
	p := l.open(t, l.write(t, "long.ipynb", `import ("context"; "os"; "time")
		rows := make([]struct{ N int }, 1000)
		for i := range rows { rows[i].N = i }
		db.From(rows).As("a").Join(db.From(rows).As("b"), "true").Select("1000 * a.N + b.N AS n").Write(ctx, "many.parquet")
		many := db.Read("many.parquet")
		endless := many.As("a").Join(many.As("b"), "(a.n * b.n) % 7 = 9").Agg("count(*) AS n")

		pe, err := whatif.Provision(ctx, whatif.Parameterize(db.From(rows).Where("N = 10"), "N", "N * g", whatif.Defaults{"g": 1}))
		explorer, err := pe.Explore(ctx)
		brief, stop := context.WithCancel(ctx)
		go func() {
			for _, err := os.Stat("enough"); err != nil; _, err = os.Stat("enough") { time.Sleep(20 * time.Millisecond) }
			stop()
		}()
		fmt.Println("before")
		_, _ = whynot.Explain(brief, endless, whynot.Pattern("{n: 1}"))
		explorer`))
	ask[bool](p, `(jupyterapp.commands.execute("notebook:run-all-cells"), true)`)
	p.await(`/^Tracing the compatible rows, \d+%/.test(document.querySelector(".wherefore-progress").textContent)`)
	require.NoError(t, os.WriteFile(filepath.Join(l.folder, "enough"), nil, 0o600))
	const outputs = `notebook().cells[0].outputs.map(o => o.output_type) == "stream,display_data,display_data"`
	p.await(outputs + ` && !document.querySelector(".wherefore-progress")`)

	// To take the progress away, the kernel has cleared the cell.
	p.drag(`document.querySelector(".noUi-handle")`, 200)
	p.await(`all(".wherefore td").map(c => c.textContent).slice(0, 3) == "10,20,+10" && all(".noUi-handle").length == 1 && ` + outputs)
}

// loseTheKernel has two explorers that look alike, and runs only the second after a restart.
func loseTheKernel(t *testing.T, l *lab) {
	explorer := func(n int) string {
		return fmt.Sprintf(`pe, err := whatif.Provision(ctx, whatif.Parameterize(db.From([]engine.Row{{"n": %d}}), "n", "n * g", whatif.Defaults{"g": 1}))
			explorer, err := pe.Explore(ctx, whatif.Slider("g", 0.25, 2))
			explorer // of %[1]d`, n)
	}
	const first, second = `cell("// of 10")`, `cell("// of 20")`
	sliders := func(within string) string {
		return `all(".noUi-handle", ` + within + `).filter(e => e.checkVisibility())`
	}
	shows := func(within, numbers string) string {
		return fmt.Sprintf(` all("td", %s).map(c => c.textContent).slice(0, 2) == %q `, within, numbers)
	}
	says := func(within, text string) string {
		return fmt.Sprintf(` %s.innerText.includes(%q) && %s.length == 0 `, within, text, sliders(within))
	}
	p := l.open(t, l.write(t, "restart.ipynb", explorer(10), explorer(20), "%reset", `explorer.Keep("Low"); pe.Compare(ctx) // kept`))
	run := func(cell int) {
		ask[bool](p, fmt.Sprintf(`(jupyterapp.shell.currentWidget.content.activeCellIndex = %d, await jupyterapp.commands.execute("notebook:run-cell"), true)`, cell))
	}
	run(0)
	p.await(first + `.querySelector(".widget-readout").textContent == "1" && ` + sliders(first) + `.length == 1 && !` + first + `.innerText.includes("restarted")`)
	p.drag(sliders(first)+"[0]", -300)
	p.await(shows(first, "10,2.5"))
	run(3)
	p.await(shows(`cell("// kept")`, "10,2.5"))

	ask[bool](p, `(await jupyterapp.shell.currentWidget.sessionContext.restartKernel(), true)`)
	p.await(says(first, "The kernel has restarted."))
	run(1)
	p.drag(sliders(second)+"[0]", 300)
	p.await(shows(second, "20,40") + "&&" + shows(first, "10,2.5") + "&&" + says(first, "The kernel has restarted."))

	ask[bool](p, `(await jupyterapp.commands.execute("docmanager:save"), true)`)
	again := l.open(t, "restart.ipynb")
	again.await(sliders(second) + ".length == 1 &&" + says(first, "model not found") + "&&" + shows(first, "10,2.5"))

	p = again
	run(2)
	p.await(says(second, "The notebook was reset"))
	run(1)
	p.await(sliders(second) + ".length == 1")
	ask[bool](p, `(await jupyterapp.shell.currentWidget.sessionContext.shutdown(), true)`)
	p.await(says(second, "its kernel has ended"))
}
