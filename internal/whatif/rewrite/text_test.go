package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/plan/compose"
	"github.com/wherefore-kernel/wherefore/internal/testkit/texttest"
	"github.com/wherefore-kernel/wherefore/internal/whatif/declare"
	"github.com/wherefore-kernel/wherefore/internal/whatif/provenance"
	"github.com/wherefore-kernel/wherefore/internal/whatif/rewrite"
)

// TestText runs the command "rewrite", which prints a query's cuts and the operators left to the finish, or its refusal. A cut
// has its keys, the totals that no scenario changes, and a line for each slot with the terms of its polynomials.
//
// The arguments input and finish print those plans too, and cautious sets that option.
func TestText(t *testing.T) {
	texttest.Run(t, func(t *testing.T, d *datadriven.TestData, query func(string) *lazy.Frame) string {
		q := query(d.Input)
		root, err := q.Plan(t.Context())
		require.NoError(t, err)
		result, err := rewrite.Query(root, rewrite.Options{
			Families: families(root), Cautious: d.HasArg("cautious"),
			Unique: func(side plan.Node, key []*plan.Expr) (bool, error) {
				grouped, _, counts := compose.Group(side, key, plan.Must(plan.OpCountRows))
				repeated, err := q.Session().Count(t.Context(), compose.Filter(grouped, plan.Must(plan.OpGt, counts[0], plan.Int(1))))
				return repeated == 0, err
			},
		})
		if err != nil {
			require.ErrorIs(t, err, provenance.ErrUnanswerable)
			return "refused: " + err.Error()
		}
		var out strings.Builder
		for _, cut := range result.Cuts {
			fmt.Fprintf(&out, "cut at %s, %s\n", cut.Part.Name, map[bool]string{false: "row by row", true: "grouped"}[cut.Grouped])
			if len(cut.Keys) > 0 {
				fmt.Fprintln(&out, "  keys", texttest.Exprs(cut.Keys...))
			}
			if len(cut.Totals) > 0 {
				fmt.Fprintln(&out, "  totals", texttest.Exprs(cut.Totals...))
			}
			for i, slot := range cut.Slots {
				var terms []string
				for _, term := range slot.Terms {
					factors := []string{texttest.Exprs(term.Coefficient())}
					for _, factor := range term.Factors {
						factors = append(factors, texttest.Exprs(factor))
					}
					terms = append(terms, strings.Join(factors, " · "))
				}
				column := cut.Part.Columns[len(cut.Keys)+len(cut.Totals)+i]
				fmt.Fprintf(&out, "  slot %s = %s%s\n", column.Name, map[bool]string{false: "Σ "}[slot.Once || !cut.Grouped], strings.Join(terms, " + "))
			}
			if d.HasArg("input") {
				out.WriteString(texttest.Plan(cut.Input, "  "))
			}
		}
		fmt.Fprintln(&out, strings.TrimSpace("finish "+strings.Join(result.Steps, ", ")))
		if d.HasArg("finish") {
			out.WriteString(texttest.Plan(result.Finish, "  "))
		}
		return out.String()
	})
}

// families settles each family from its declaration alone, with no table of variables.
func families(root plan.Node) map[string]*provenance.Family {
	all := map[string]*provenance.Family{}
	for _, d := range declare.All(root) {
		for _, use := range declare.Uses(d.Expr) {
			f := &provenance.Family{Name: use.Variable.Name, Kind: d.Kind, Default: 1}
			for _, part := range use.Variable.Args {
				f.Key = append(f.Key, provenance.KeyPart{Type: part.Type})
			}
			if d.Kind == provenance.Choice {
				f.Cell, f.Domain = d.Cell.Type, d.Domain
			}
			all[f.Name] = f
		}
	}
	return all
}
