package why

// This file makes the values that this package shares with package whynot.

import (
	"github.com/wherefore-kernel/wherefore/engine/internal/reports"
	"github.com/wherefore-kernel/wherefore/engine/whynot"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/why/search"
	"github.com/wherefore-kernel/wherefore/internal/why/witness"
)

func newReport(found search.Result) *whynot.Report { return reports.New(found).(*whynot.Report) }

// newRepairs takes some repairs of a query, whose plan is root.
func newRepairs(query *lazy.Frame, root plan.Node, repairs []search.Repair) []whynot.Repair {
	if len(repairs) == 0 {
		return nil
	}
	return newReport(search.Result{Case: witness.Case{Original: query, Root: root}, Explanations: [][]search.Repair{repairs}}).Explanations[0].Repairs
}

func newOperator(op plan.Operator) whynot.Operator {
	line, column := lazy.PlaceInSQL(op.Origin)
	return whynot.Operator{ID: op.ID, Kind: op.Kind, Text: op.Text, Position: op.Position, SQLLine: line, SQLColumn: column}
}
