package display

// This file shows an Explorer as two outputs: the controls, which are widgets, and the outcome, which is plain HTML that
// is replaced as they move. So the outcome is there whatever becomes of the widgets.

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/wherefore-kernel/wherefore/display/internal/chart"
	"github.com/wherefore-kernel/wherefore/display/internal/markup"
	"github.com/wherefore-kernel/wherefore/display/internal/table"
	"github.com/wherefore-kernel/wherefore/display/internal/widget"
	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/notebook/sink"
	"github.com/wherefore-kernel/wherefore/internal/types"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/wording"
)

// exploration is a panel with its controls at some positions.
type exploration struct {
	*provenance.Panel
	positions []float64
	names     []string // of the controls, shortened
}

func newExploration(panel *provenance.Panel) (*exploration, error) {
	if panel == nil {
		return nil, errors.New("the explorer is nil; get one from Explore, and check its error")
	}
	e := &exploration{Panel: panel, names: markup.Names(lists.Map(panel.Controls, func(c provenance.Control) string { return c.Name }), 40)}
	for _, c := range panel.Controls {
		e.positions = append(e.positions, c.Start)
	}
	return e, nil
}

func optionLabels(c provenance.Control) []string {
	labels := make([]string, len(c.Options))
	for i, o := range c.Options {
		labels[i] = o.Label
	}
	return markup.Names(labels, 60)
}

var chipsHTML = markup.Template[[]string](`<div style="margin-bottom:6px;line-height:1.9">
	{{range .}}<span style="@mono;@surface;padding:2px 6px;margin-right:3px;border-radius:4px;white-space:nowrap">{{.}}</span> {{end}}
</div>`)

// scenario says what is set. It leaves out an assignment that a control of the same name overrides.
func (e *exploration) scenario() []string {
	given := lists.Map(e.Given, func(s provenance.Step) string { return s.Caption })
	var moved []string
	for i, c := range e.Controls {
		value, sets := stopLabel(e.positions[i]), true
		if c.Options != nil {
			at := int(e.positions[i])
			value, sets = optionLabels(c)[at], c.Options[at].Settings != nil
		}
		given = slices.DeleteFunc(given, func(caption string) bool { return sets && strings.HasPrefix(caption, c.Name+" = ") })
		moved = append(moved, e.names[i]+" = "+value)
	}
	given = markup.Names(given, 100)
	if len(given) > shownAssignments {
		given = append(given[:shownAssignments], wording.Counted(len(given)-shownAssignments, "more assignment"))
	}
	return append(given, moved...)
}

const shownAssignments = 12

// outcome shows the present outcome below its scenario, so that it can be read without the controls.
func (e *exploration) outcome(ctx context.Context) (bundle, error) {
	o, err := e.Eval(ctx, e.positions)
	if err != nil {
		return nil, err
	}
	defer o.Release()
	t, err := outcome(ctx, o)
	if err != nil {
		return nil, err
	}
	return markup.Fit(func(room markup.Room) (bundle, error) { return e.below(t.Text(room), t.HTML(room)), nil })
}

func (e *exploration) below(text string, html markup.HTML) bundle {
	return bundle{markup.Plain: strings.Join(e.scenario(), ", ") + "\n" + text, markup.Rich: markup.Page(chipsHTML(e.scenario()), html)}
}

var failureHTML = markup.Template[string](`<div style="@blamed;padding:6px 10px;border-left:3px solid @accent"><b>No outcome:</b> {{.}}</div>`)

// follow is outcome, except that a failure is shown, since the last outcome must not stay in its place.
func (e *exploration) follow(ctx context.Context) bundle {
	shown, err := e.outcome(ctx)
	if err != nil {
		reason := markup.Clip(err.Error(), 600)
		return e.below("No outcome: "+reason, failureHTML(reason))
	}
	return shown
}

// ranges stands for the controls where there are no widgets.
func (e *exploration) ranges() bundle {
	var ranges []string
	for i, c := range e.Controls {
		if name := e.names[i]; c.Options != nil {
			ranges = append(ranges, name+" over "+wording.Counted(len(c.Options), "value"))
		} else {
			ranges = append(ranges, name+" from "+table.Text(c.From, types.Float, 0)+" to "+table.Text(c.To, types.Float, 0))
		}
	}
	text := "Run this cell where Jupyter has widgets, to move " + strings.Join(ranges, ", ") + "."
	return bundle{markup.Plain: text, markup.Rich: markup.Page(markup.Notes([]string{text}))}
}

// explore shows the controls and the outcome.
func explore(ctx context.Context, notebook sink.Notebook, panel *provenance.Panel) error {
	e, err := newExploration(panel)
	if err != nil {
		return err
	}
	first, err := e.outcome(ctx)
	if err != nil {
		return err
	}
	// An output outlasts its kernel, and must not find the widgets of a later one. `wherefore check` knows the name's start.
	set := &widget.Set{Notebook: notebook, Name: "wherefore-" + uuid.NewString()}
	// A page that is loaded anew no longer knows which output to replace, so from then on a widget has the outcome too.
	mirror, mirrored := htmlWidget(set, ""), false
	refresh := func(ctx context.Context) error {
		shown := e.follow(ctx)
		if notebook.Update(sink.Output{Data: shown, ID: set.Name}); !mirrored {
			return nil
		}
		note := markup.Page(markup.Notes([]string{"The page was loaded anew, so only the outcome above follows the controls."}))
		return mirror.Update(widget.State{"value": shown[markup.Rich] + note})
	}
	notice := htmlWidget(set, restarted)
	box := set.Control("VBox", widget.State{
		"children": append(e.controls(set, refresh), notice.Ref(), mirror.Ref()), "layout": set.Layout(nil).Ref(), "_dom_classes": []string{"wherefore-controls"},
	})
	if set.Err != nil {
		return set.Err
	}
	box.Restored = func(ctx context.Context) error {
		mirrored = true
		return refresh(ctx)
	}
	controls := e.ranges()
	controls[widget.ViewType] = box.View()
	notebook.Show(sink.Output{Data: controls})
	notebook.Show(sink.Output{Data: first, ID: set.Name})
	notebook.Watch(func(ending bool) bool {
		reason := "The notebook was reset, or its kernel has ended."
		if !ending {
			if reason = "The provenance's session is closed."; !e.Provenance.Session().Closed() {
				return false
			}
		}
		set.Detach()
		// These fail only if the page has closed the widgets.
		_ = notice.Update(widget.State{"value": gone(reason)})
		_ = box.Update(widget.State{"children": []string{notice.Ref(), mirror.Ref()}})
		return true
	})
	return nil
}

func htmlWidget(set *widget.Set, html string) *widget.Model {
	return set.Control("HTML", widget.State{"value": html, "layout": set.Layout(nil).Ref(), "style": set.Control("HTMLStyle", nil).Ref()})
}

var goneHTML = markup.Template[string](`<div style="@surface;padding:6px 10px"><b>{{.}}</b> Run the cells again to get the controls back.</div>`)

// gone takes the place of controls that no longer answer.
func gone(reason string) string { return markup.Page(goneHTML(reason)) }

// restarted does so without the kernel, which can tell a page nothing once it restarts. The page marks its widgets then.
var restarted = `<style>
	.wherefore-controls.jupyter-widgets-disconnected > :not(.widget-html) {display: none}
	.wherefore-controls::before, .wherefore-controls > ::before {display: none !important}
	.wherefore-controls.jupyter-widgets-disconnected .wherefore-restarted {display: block !important}
</style><div class="wherefore-restarted" style="display:none">` + gone("The kernel has restarted.") + `</div>`

// untypeset keeps a label from being read as TeX.
var untypeset = strings.NewReplacer(`\`, `\\`, "$", `\$`)

// controls makes a widget for each control, and returns their references.
func (e *exploration) controls(set *widget.Set, refresh func(context.Context) error) (refs []string) {
	longest := slices.MaxFunc(e.Controls, func(a, b provenance.Control) int { return cmp.Compare(len(a.Name), len(b.Name)) })
	label := 16 + 8*min(len(longest.Name), 40)
	style := widget.State{"description_width": fmt.Sprint(label, "px")}
	for i, c := range e.Controls {
		kind, styleKind, width := "Dropdown", "DescriptionStyle", label+200
		var positions []float64
		labels := optionLabels(c)
		for j := range c.Options {
			positions = append(positions, float64(j))
		}
		if c.Options == nil {
			kind, styleKind, width, positions = "SelectionSlider", "SliderStyle", label+380, stops(c)
			for _, position := range positions {
				labels = append(labels, stopLabel(position))
			}
		}
		model := set.Control(kind, widget.State{
			"description": untypeset.Replace(e.names[i]), "_options_labels": labels, "index": slices.Index(positions, c.Start),
			"style": set.Control(styleKind, style).Ref(), "layout": set.Layout(widget.State{"width": fmt.Sprint(width, "px"), "max_width": "98%"}).Ref(),
		})
		model.Changed = func(ctx context.Context, attributes map[string]json.RawMessage) widget.State {
			var index *int
			if json.Unmarshal(attributes["index"], &index) == nil && index != nil && *index >= 0 && *index < len(positions) {
				e.positions[i] = positions[*index]
				_ = refresh(ctx) // it fails only if the page has closed the widgets
			}
			return widget.State{"index": slices.Index(positions, e.positions[i])}
		}
		refs = append(refs, model.Ref())
	}
	return refs
}

// stops lists a slider's values: its ends, its start, its default, and about 100 round numbers. A slider with even steps
// would miss some of the first four.
func stops(c provenance.Control) []float64 {
	all, step := []float64{c.From, c.To, c.Start, c.Default}, chart.Step(c.To-c.From, 100)
	for i := range math.MaxUint8 { // which is more steps than a range has
		round, _ := strconv.ParseFloat(strconv.FormatFloat((math.Floor(c.From/step)+float64(i))*step, 'g', 15, 64), 64)
		all = append(all, round)
	}
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(x float64) bool { return x < c.From || x > c.To })
}

// stopLabel spells a slider's value with all its digits.
func stopLabel(x float64) string {
	if plotted(x) == x {
		return types.Show(x, types.Float)
	}
	return types.Format(x, types.Float)
}
