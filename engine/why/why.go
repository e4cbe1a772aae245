// Package why answers the questions about a wrong result that do not start from a missing row.
//
// [Audit] needs no question, and reports the traps that a query falls into on its data. [Trace] says where some rows come
// from, and [Diff] what differs between two results. [Unwanted] and [Differs] search for repairs, as whynot.Explain does.
//
// Each has a file of its name. The analyses are in internal/why.
package why
