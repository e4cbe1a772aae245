package engine

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/site"
	"github.com/wherefore-kernel/wherefore/internal/sql/planner"
)

// Tables names the frames that SQL text can read.
type Tables map[string]*Frame

// SQL returns the result of one SELECT statement over the tables, of which only those that it reads matter. In the
// text, $1 and $2 stand for args.
//
// The statement is DuckDB's SQL, and becomes the same operators that the builders make. The few forms that cannot are
// refused by name, with their line and column in the text. The Position of each operator is that of this call.
func (s *Session) SQL(query string, tables Tables, args ...any) *Frame {
	given := map[string]*lazy.Frame{}
	for name, table := range tables {
		given[name] = table.inner()
	}
	return (*Frame)(lazy.New(s.inner(), site.Caller(), reading(s.inner(), lazy.Call{Name: "SQL", Texts: []string{query}, Tables: given}).WithArgs(args)))
}

// reading gives a call of SQL the tables that its text reads as its inputs.
func reading(session *lazy.Session, call lazy.Call) lazy.Call {
	names := planner.FindTablesIn(session, call.Texts[0], slices.Collect(maps.Keys(call.Tables)))
	call.Build, call.Inputs = names.Plan, nil
	for _, name := range names.Used {
		if call.Tables[name] == nil {
			call.Inputs, call.Err = nil, fmt.Errorf("the table %q is nil; a frame starts with Read, From or SQL", name)
			break
		}
		call.Inputs = append(call.Inputs, call.Tables[name])
	}
	call.Reread = func(edited lazy.Call) lazy.Call {
		edited.Tables = maps.Clone(edited.Tables)
		for i, input := range edited.Inputs { // they may be edited too
			edited.Tables[names.Used[i]] = input
		}
		return reading(session, edited)
	}
	call.Code = func(call lazy.Call, inputs []string) string {
		if len(inputs) == 0 {
			return "db.SQL(" + lazy.GoString(call.Texts[0]) + ", nil)"
		}
		var entries strings.Builder
		for i, input := range inputs {
			entries.WriteString("\t" + strconv.Quote(names.Used[i]) + ": " + lazy.Inline(input) + ",\n")
		}
		return "db.SQL(" + lazy.GoString(call.Texts[0]) + ", engine.Tables{\n" + entries.String() + "})"
	}
	return call
}
