package whatif_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/engine/whatif"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
)

func compare(t *testing.T, pe *whatif.Provenance, names ...string) *whatif.Comparison {
	t.Helper()
	c, err := pe.Compare(t.Context(), names...)
	require.NoError(t, err)
	return c
}

// checkComparison takes the rows of each scenario, which is named by its number, out of the comparison again.
func checkComparison(t *testing.T, pe *whatif.Provenance, baseline []engine.Row, reruns [][]engine.Row) {
	model, rows := (*provenance.Provenance)(pe).Model(), collect(t, compare(t, pe).Frame())
	under := func(name string, row engine.Row) engine.Row {
		own := engine.Row{}
		for i, c := range model.Columns() {
			if own[c.Name] = row[c.Name]; model.Varying()[i] {
				own[c.Name] = row[c.Name+" ("+name+")"]
			}
		}
		return own
	}
	for n, want := range reruns {
		name := fmt.Sprint(n)
		var before, after []engine.Row
		for _, row := range rows {
			fate, was, is := row["row ("+name+")"], under("baseline", row), under(name, row)
			if fate == nil || fate == "removed" {
				before = append(before, was)
			}
			if fate == nil || fate == "added" {
				after = append(after, is)
			}
			for column := range was {
				got, listed := row[column+" change ("+name+")"]
				a, hasA := provenance.Number(was[column])
				b, hasB := provenance.Number(is[column])
				change, has := provenance.Number(got)
				require.Equal(t, listed && hasA && hasB && !math.IsNaN(0*(b-a)), has, row)
				percent, hasPercent := row[column+" % ("+name+")"].(float64)
				require.Equal(t, has && (a != 0 || b == 0), hasPercent, row)
				require.True(t, !has || agree(a+change, b) && (!hasPercent || agree(a+math.Abs(a)*percent/100, b)), row)
			}
		}
		requireRows(t, baseline, before)
		requireRows(t, want, after)
	}
}

func sheetFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "scenarios.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func assumptions(t *testing.T, pe *whatif.Provenance) string {
	var all []string
	for _, row := range collect(t, pe.Scenarios()) {
		all = append(all, fmt.Sprintf("%v: %v=%v", row["scenario"], row["variable"], row["value"]))
	}
	return strings.Join(all, "; ")
}

// checkHandingIn goes from a sheet to a workbook, and from its second sheet and from a save back to the same scenarios.
func checkHandingIn(t *testing.T, db *engine.Session) {
	pe := provision(t, read(db).priced().moving().leaving().revenue())
	require.NoError(t, pe.ReadScenarios(t.Context(), sheetFile(t, "Scenario;Variable;Value\n=Cut;p[Plan1];-10%\n;p[Plan2];0\n;s[Plan2];0,3\n")))
	require.NoError(t, pe.Define(t.Context(), "Move", whatif.Set("n[555-777]", "Plan2"), whatif.Set("t[555-465]", false)))
	path := filepath.Join(t.TempDir(), "compared.xlsx")
	require.NoError(t, compare(t, pe, "=cut", "Move").Write(t.Context(), path))

	local := open(t)
	d := read(local)
	d.cust = d.cust.Where("Num <> '555-465'").With("Plan", "if(Num = '555-777', 'Plan2', Plan)")
	requireRows(t, collect(t, d.revenue()), collect(t, local.Read(path+"#Comparison").Select("Mo", `"Revenue (Move)" AS Revenue`)))
	assert.Equal(t, []engine.Row{{"was": 27.5, "is": 38.67, "change": 11.17, "percent": 40.6181818181818}}, collect(t, local.Read(path+"#Comparison").Where("Mo = 'Jan'").
		Select(`"Revenue (baseline)" AS was`, `"Revenue (=Cut)" AS "is"`, `"Revenue change (=Cut)" AS change`, `"Revenue % (=Cut)" AS percent`)))
	book, err := excelize.OpenFile(path)
	require.NoError(t, err)
	formula, err := book.GetCellFormula("Assumptions", "A2")
	require.NoError(t, err)
	assert.Empty(t, formula)

	const want = "=Cut: p[Plan1]=0.9; =Cut: p[Plan2]=0; =Cut: s[Plan2]=0.3; Move: n[555-777]=Plan2; Move: t[555-465]=0"
	pe.Forget("=CUT")
	pe.Forget("Move")
	require.NoError(t, pe.ReadScenarios(t.Context(), path, engine.Sheet("Assumptions")))
	loaded := reloaded(t, db, pe)
	assert.Equal(t, want, assumptions(t, loaded))
	requireRows(t, months(38.67, 55.23), eval(t, loaded, whatif.Named("=Cut")))
}

func TestHandingIn(t *testing.T)        { checkHandingIn(t, open(t)) }
func TestHandingInOnSpark(t *testing.T) { checkHandingIn(t, testengine.Spark(t)) }

func TestFormatVersion3(t *testing.T) {
	pe := load(t, "testdata/saved/v3-named")
	assert.Equal(t, "Cut: p[Plan1]=0.9; Cut: p[Plan2]=0; Cut: s[Plan2]=0.3; Move: n[555-777]=Plan2; Move: t=1", assumptions(t, pe))
	assert.Equal(t, months(38.67, 55.23)[0], eval(t, pe, whatif.Named("Cut"))[1])
}

func TestAFailedWriteLeavesTheOldWorkbook(t *testing.T) {
	pe, path := provision(t, read(open(t)).priced().revenue()), filepath.Join(t.TempDir(), "old.xlsx")
	require.NoError(t, os.WriteFile(path, []byte("old"), 0o600))
	require.NoError(t, pe.Define(t.Context(), "bell\a", whatif.Set("p", 2)))
	require.ErrorContains(t, compare(t, pe).Write(t.Context(), path), "control character")
	require.ErrorContains(t, compare(t, pe).Write(t.Context(), path+".csv"), "end the path in .xlsx")
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
}

func TestValuesAsPeopleTypeThem(t *testing.T) {
	pe := provision(t, read(open(t)).priced().moving().leaving().revenue())
	for text, want := range map[string]string{
		"a,p,110%\nb,p,+10 %\nc,p,−2.5%\nd,p,(5%)\ne,s,10%\nf,p,1.125\ng,p,1.2x\nh,s,\"-$1,200.50\"\ni,s,\"1,100\"\nj,t,No\nk,s,1e-3": "a: p=1.1; b: p=1.1; " +
			"c: p=0.975; d: p=0.95; e: s=0.1; f: p=1.125; g: p=1.2; h: s=-1200.5; i: s=1100; j: t=0; k: s=0.001",
		"a,p,\"1,1\"\nb,p,\"1,125\"\nc,s,\"1 200,5 €\"\nd,s,1.200": "a: p=1.1; b: p=1.125; c: s=1200.5; d: s=1200",
		"a,s,3.25-\nb,p,１１０％\nTotal,s,'-5":                         "a: s=-3.25; b: p=1.1; Total: s=-5",
		"a,s,\"$ (1,200.50)\"\nb,p,$ -  ":                          "a: s=-1200.5; b: p=0",
		"a,,\n,p,2\nb,p,3\n A ,s,1":                                "a: p=2; a: s=1; b: p=3",
	} {
		path := sheetFile(t, "scenario,variable,value\n"+text+"\n")
		require.NoError(t, pe.ReadScenarios(t.Context(), path))
		assert.Equal(t, want, assumptions(t, pe))
		require.NoError(t, os.WriteFile(path, []byte("scenario,variable,value\na,g,1\n"), 0o600))
		require.Error(t, pe.ReadScenarios(t.Context(), path))
		assert.Equal(t, want, assumptions(t, pe), "a failed reading changes nothing")
		require.NoError(t, os.WriteFile(path, []byte("scenario,variable,value\na,p,7\n"), 0o600))
		require.NoError(t, pe.ReadScenarios(t.Context(), path))
		assert.Equal(t, "a: p=7", assumptions(t, pe), "the sheet's other scenarios are gone")
	}
}

func TestAMistakeNamesItsRow(t *testing.T) {
	pe := provision(t, read(open(t)).priced().moving().leaving().revenue())
	const head = "Budget 2025\n\nScenario,Variable,Value,Note\na,s,1,\"two\nlines\"\n\n,,,\n"
	for rows, messages := range map[string][]string{
		"a,p,1,05\nb,p,2,\nc,p,1.5,7": {"row 7: 1,05 could be one number or two cells"},
		"a,p[Plan3],1,\na,p,10%,\na,p,\"1,100\",\na,p,,\na,s,2,": {
			"row 7: no variable p[Plan3]", "row 8: p is 1 by default, so 10% could mean 0.1 or a rise to 1.1", "row 9: 1,100 could have a fraction or thousands",
			"row 10: p has no value", `row 11: s is set for "a" in row 4 too`,
		},
		"a,n[555-777],Plan9,\na,t,2,\na,p,#REF!,\na,,1,\na,p,1.1.1,": {
			"row 7: Plan9 is outside the domain", "row 8: t takes 1", `row 9: p takes a number, such as 1.1 or 110%, not "#REF!"`, "row 10: the value", "row 11: 1.1.1 has",
		},
		"a,p[Plan1],2,\na,p,3,": {"row 8: p would undo p[Plan1] in row 7"},
		"b,,,\nc,p,1,":          {`row 7: the scenario "b" sets no variable`},
	} {
		err := pe.ReadScenarios(t.Context(), sheetFile(t, head+rows+"\n"))
		for _, message := range messages {
			assert.ErrorContains(t, err, message)
		}
	}
	assert.ErrorContains(t, pe.ReadScenarios(t.Context(), sheetFile(t, "variable,Low,High\np,1,2\n")), `no column is headed "scenario"`)

	assert.ErrorContains(t, pe.ReadScenarios(t.Context(), sheetFile(t, "a,p,1\nb,q,2\n")), `row 2: no variable "q"`)

	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	percent, err := book.NewStyle(&excelize.Style{NumFmt: 9})
	require.NoError(t, err)
	for cell, row := range map[string][]any{
		"B2": {"Budget"}, "B4": {"Scenario", "Variable", "Value"}, "B5": {2025, "p[Plan1]", -0.05}, "C6": {"p[Plan2]", 1.125}, "C8": {"s", "0,5"}, "C9": {"q", 1},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	require.NoError(t, book.SetCellStyle("Sheet1", "D5", "D5", percent))
	require.NoError(t, book.SaveAs(path))
	assert.ErrorContains(t, pe.ReadScenarios(t.Context(), path), `row 9: no variable "q"`)
	require.NoError(t, pe.ReadScenarios(t.Context(), path, engine.Range("B4:D8")))
	assert.Equal(t, "2025: p[Plan1]=0.95; 2025: p[Plan2]=1.125; 2025: s=0.5", assumptions(t, pe))
}

func TestANamedScenarioIsFixedWhenItIsDefined(t *testing.T) {
	pe, values := provision(t, read(open(t)).priced().revenue()), []float64{0.9, 0}
	_, err := pe.Compare(t.Context())
	require.ErrorContains(t, err, "no named scenarios")
	require.NoError(t, pe.Define(t.Context(), "Cut", whatif.Set("p", values)))
	require.NoError(t, pe.Define(t.Context(), "Baseline", whatif.Named("cut"), whatif.Set("s", 0.3).Where("Plan = 'Plan2'")))
	values[0] = 5
	require.NoError(t, pe.Define(t.Context(), "Cut"))
	requireRows(t, months(38.67, 55.23), eval(t, pe, whatif.Named("Baseline")))
	assert.Contains(t, collect(t, compare(t, pe).Frame())[0], "Revenue (at defaults)")
	_, err = pe.Eval(t.Context(), whatif.Named("Cot"))
	require.ErrorContains(t, err, `did you mean "Cut"`)
	require.ErrorContains(t, pe.Define(t.Context(), " "), "cannot be empty")
}

func TestAnExplorerIsKeptAsItStands(t *testing.T) {
	pe := provision(t, read(open(t)).priced().leaving().revenue())
	explorer, err := pe.Explore(t.Context(), whatif.Set("s[Plan2]", 0.3), whatif.Set("p[Plan1]", 2),
		whatif.Slider("p[Plan1]", 0, 2), whatif.Slider("p[Plan2]", 0, 2), whatif.Slider("s[Plan1]", 0, 1), whatif.Dropdown("t[555-465]"))
	require.NoError(t, err)
	require.NoError(t, explorer.Keep("Start"))
	_, err = (*provenance.Explorer)(explorer).Panel().Eval(t.Context(), []float64{0.9, 0, 0, 1})
	require.NoError(t, err)
	require.NoError(t, explorer.Keep("Moved"))
	assert.Equal(t, "Start: s[Plan2]=0.3; Start: p[Plan1]=2; Moved: s[Plan2]=0.3; Moved: p[Plan1]=0.9; Moved: p[Plan2]=0; Moved: t[555-465]=0", assumptions(t, pe))
}

func TestAPercentageThatShowsItsPlusIsAChange(t *testing.T) {
	pe := provision(t, read(open(t)).priced().revenue())
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	require.NoError(t, book.SetSheetRow("Sheet1", "A1", &[]any{"Scenario", "Variable", "Value"}))
	for i, code := range []string{`+0%;-0%`, `[Blue]\+0.0%;[Red]\-0.0%;0.0%`, `"+"0%`, `0%;+0%`} {
		style, err := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{i, "p", 0.6}))
		require.NoError(t, book.SetCellStyle("Sheet1", fmt.Sprint("C", i+2), fmt.Sprint("C", i+2), style))
	}
	require.NoError(t, book.SaveAs(path))
	require.NoError(t, pe.ReadScenarios(t.Context(), path))
	assert.Equal(t, "0: p=1.6; 1: p=1.6; 2: p=1.6; 3: p=0.6", assumptions(t, pe))
}

func TestLongDecimalsAreNumbersInAWorkbook(t *testing.T) {
	rows := open(t).SQL("FROM (VALUES (1, 1, 4233593056.62999204), (1, 2, -9000000000.00000001), (2, 1, 12345678901234567.89)) v(g, k, x)", nil)
	pe, path := provision(t, whatif.Optional(rows, "t[k]").GroupBy("g").Agg("sum(x) AS x")), filepath.Join(t.TempDir(), "book.xlsx")
	require.NoError(t, pe.Define(t.Context(), "a", whatif.Set("t[2]", 0)))
	require.NoError(t, compare(t, pe).Write(t.Context(), path))
	book, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	for cell, want := range map[string]string{"B2": "-4766406943.37001", "C2": "4233593056.62999", "D2": "9000000000", "B3": "12345678901234567.89000000"} {
		got, err := book.GetCellValue("Comparison", cell)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		kind, err := book.GetCellType("Comparison", cell)
		require.NoError(t, err)
		assert.Equal(t, cell != "B3", kind == excelize.CellTypeUnset, "%s is a number", cell)
	}
}
