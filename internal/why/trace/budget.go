package trace

// This file keeps the cost of a trace in proportion to the query. Every budget counts work, so that no result depends on the machine.

import "math"

// Budget scales a budget by the tracer's effort.
func (t *Tracer) Budget(usual int) int {
	if t.Effort <= 0 || math.IsNaN(t.Effort) {
		return usual
	}
	return int(max(1, min(float64(usual)*t.Effort, math.MaxInt32*1024)))
}
