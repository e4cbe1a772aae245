package notebooks

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

func TestTelephonyShowsItsPolynomialsAndEvaluates(t *testing.T) {
	got := runCells(t,
		`plans := whatif.Parameterize(db.Read("data/plans.csv"), "Price", "Price * p[Plan] + s[Plan]", whatif.Defaults{"p": 1, "s": 0})
revenue := db.Read("data/calls.csv").Join(db.Read("data/cust.csv"), "Num").Join(plans, "Plan").
	GroupBy("Mo").Agg("sum(Dur * Price) AS Revenue")
pe, err := whatif.Provision(ctx, revenue)
pe`,
		`pe.Eval(ctx, whatif.Set("p[Plan1]", 0.9), whatif.Set("p[Plan2]", 0), whatif.Set("s[Plan2]", 0.3))`,
		"\n"+`whatif.Provision(ctx, whatif.Optional(plans, "t[Price]"))`,
	)
	assert.Contains(t, got[0].Plain(), "Jan  4.3·p[Plan1] + 23.2·p[Plan2] + 43·s[Plan1] + 116·s[Plan2]\n", got[0].Failure())
	assert.Equal(t, `Mo   baseline  Revenue  change
---  --------  -------  ------
Feb      39.1    55.23  +16.13
Jan      27.5    38.67  +11.17
2 rows, 2 changed`, got[1].Plain())
	assert.Regexp(t, `^cell 3, line 2: Optional\(t\[Price\]\): unanswerable: `, got[2].Failure())
}

func TestASavedProvenanceAnswersManyScenariosInEachLayout(t *testing.T) {
	got := runCells(t, "dir := "+strconv.Quote(t.TempDir())+`
cust := whatif.Optional(db.Read("data/cust.csv"), "t[Num]")
plans := whatif.Parameterize(db.Read("data/plans.csv"), "Price", "Price * p[Plan]", whatif.Defaults{"p": 1})
revenue := db.SQL("SELECT sum(Dur * Price) AS r FROM calls JOIN cust USING (Num) JOIN plans USING (Plan) WHERE Mo = 'Jan'",
	engine.Tables{"calls": db.Read("data/calls.csv"), "cust": cust, "plans": plans})
for _, layout := range []whatif.Layout{whatif.Combined, whatif.Separated, whatif.Hybrid} {
	pe, err := whatif.Provision(ctx, revenue, whatif.WithLayout(layout))
	pe.Save(ctx, dir+"/saved")
	loaded, err := whatif.Load(ctx, db, dir+"/saved")
	outcomes, err := loaded.EvalMany(ctx, []whatif.Scenario{{whatif.Set("t[555-465]", 0)}, {whatif.Set("p", []float64{2, 2})}})
	for i := range outcomes.Len() {
		rows, err := outcomes.At(i).Collect(ctx)
		fmt.Printf("%.2f;", rows[0]["r"])
	}
}`)
	assert.Equal(t, strings.Repeat("22.70;55.00;", 3), got[0].Plain(), got[0].Failure())
}

func TestAnExplorersOutcomeIsInTheHTMLWhateverBecomesOfItsWidgets(t *testing.T) {
	executed := execute(t, manual.Notebook(t, `rows := whatif.Parameterize(db.From([]engine.Row{{"n": 1234}}), "n", "n * g", whatif.Defaults{"g": 1})
pe, err := whatif.Provision(ctx, rows)
pe.Explore(ctx, whatif.Slider("g", 2, 3))`))
	assert.Contains(t, string(executed), "SelectionSliderModel")
	assert.Contains(t, string(nbconvert(t, executed, "--to=html")), ">2468</td>")
}
