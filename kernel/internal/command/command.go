// Package command finds the commands at the top of a cell: lines that start with % or !, and questions such as fmt.Print?.
// It runs none of them. Read command.go first.
package command

import (
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/wherefore-kernel/wherefore/internal/wording/nearest"
	"github.com/wherefore-kernel/wherefore/kernel/internal/check"
)

// The names of the commands.
const (
	SQL   = "%%sql"
	Help  = "%help"
	Who   = "%who"
	Reset = "%reset"
	Time  = "%time"
	CD    = "%cd"
	Env   = "%env"
	Shell = "!"
	Ask   = "?"

	Attach   = "%attach"
	Audit    = "%audit"
	Why      = "%why"
	WhyNot   = "%whynot"
	Unwanted = "%unwanted"
	Differs  = "%differs"
	Diff     = "%diff"
)

// Manual describes one command.
type Manual struct{ Name, Usage, Effect, Example string }

// Manuals describes them all.
var Manuals = []Manual{
	{SQL, "%%sql [name]", "runs the rest of the cell as SQL over the frames in scope, and binds the result to name", ""},
	{Attach, "%attach NAME TARGET", "lets SQL read the tables of a DuckDB or SQLite file, or of postgres://…, as NAME.table", "%attach shop 'shop.duckdb'"},
	{Audit, "%audit NAME", "checks a query for the classic traps, such as a join that counts rows twice", "%audit totals"},
	{Why, "%why NAME [PATTERN]", "shows the source rows that the matching rows come from", "%why totals region = 'North'"},
	{WhyNot, "%whynot NAME [PATTERN]", "finds why no row matches, and how to repair that", "%whynot totals region = 'West' AND n > 3"},
	{Unwanted, "%unwanted NAME PATTERN", "finds why the matching rows are there, and how to repair that", "%unwanted totals region IS NULL"},
	{Differs, "%differs NAME EXPECTED", "finds why the result is not the expected table, and how to repair that", "%differs totals 'ledger.csv'"},
	{Diff, "%diff A B [KEYS]", "shows the rows that are added, removed and changed from A to B", "%diff old new region, month"},
	{Who, "%who", "lists what cells have declared", ""},
	{Reset, "%reset", "forgets all that, and ends the goroutines of cells", ""},
	{Time, "%time", "says how long the rest of the cell took", ""},
	{CD, "%cd [folder]", "changes the working folder, or shows it; - is the one before", ""},
	{Env, "%env [NAME[=value]]", "lists the environment, or shows or sets one variable", ""},
	{Shell, "!command", "runs the line with sh; write `! ls` if ls is also the name of a variable", ""},
	{Ask, "name?", "shows a signature and its documentation, or a frame's schema; ?? adds the source", ""},
	{Help, "%help", "shows this", ""},
}

// Command is one line of a cell.
type Command struct {
	Name, Args string
	Line       int // from 1
	Start, End int // offsets in the cell
	// Body is the query below %%sql, or all that follows the name of a question, where comments are blanked out. It goes on to the
	// next line that starts with a % command.
	Body Word
}

// Cell is commands, and then Go or else those that have a body.
type Cell struct {
	Commands []Command
	// Go is the cell with its commands blanked out. It is empty after a command that has a body.
	Go string
}

// HasBody reports whether the command is %%sql or a question.
func (c Command) HasBody() bool { return c.Name == SQL || c.Tables() > 0 }

// Last returns the cell's last command, or the zero one.
func (c Cell) Last() Command {
	if len(c.Commands) == 0 {
		return Command{}
	}
	return c.Commands[len(c.Commands)-1]
}

var (
	preamble = regexp.MustCompile(`^(?:\s|//.*|--.*|/\*(?s:.*?)\*/)*`)
	question = regexp.MustCompile(`^(?:(\?\??)\s*(.+)|(.+?)\s*(\?\??))$`)
	negated  = regexp.MustCompile(`^!(?:([\pL_][\pL\pN_]*)([.(]?)|[!(*<])`)
)

// Split finds the commands of a cell. It needs the names in scope, since !ok may be Go.
func Split(code string, lookup func(name string) types.Object) (cell Cell) {
	blanked := []byte(code)
	for at, number := 0, 1; ; {
		skipped := preamble.FindString(code[at:])
		from := at
		at, number = at+len(skipped), number+strings.Count(skipped, "\n")
		line, below, _ := strings.Cut(code[at:], "\n")
		c, text := Command{Line: number, Start: at, End: at + len(line)}, strings.TrimSpace(line)
		switch asked := question.FindStringSubmatch(text); {
		case strings.HasPrefix(text, "%"):
			c.Name = strings.TrimRight(strings.Fields(text)[0], ";")
			if c.Args = strings.TrimSpace(text[len(c.Name):]); c.Name == Time || c.Name == "%"+Time {
				c.Name, c.Args, c.End = Time, "", at+len(c.Name)
			} else if c.Body.At = at + len(c.Name); tables[c.Name[1:]] > 0 { // %%why is %why
				c.Name = c.Name[1:]
			}
		case strings.HasPrefix(text, "!") && !isNegation(text, lookup):
			c.Name, c.Args = Shell, strings.TrimSpace(text[1:])
		case asked != nil && strings.TrimSpace(below) == "" && isExpression(asked[2]+asked[3]):
			c.Name, c.Args = asked[1]+asked[4], asked[2]+asked[3]
		default:
			cell.Go = string(blanked)
			return cell
		}
		end := c.End
		if c.Name == SQL {
			end += bodyEnd(code[end:])
			c.Args, c.Body.At = strings.TrimSpace(uncommented(" "+c.Args)), min(c.End+1, end)
			c.Body.Text = code[c.Body.At:end]
		} else if c.HasBody() {
			end = c.Body.At + bodyEnd(code[c.Body.At:])
			c.Body.Text, c.End = uncommented(code[c.Body.At:end]), end
		}
		if cell.Commands = append(cell.Commands, c); c.HasBody() && end == len(code) {
			return cell
		}
		copy(blanked[from:], Blank(code[from:end]))
		at, number = end, number+strings.Count(code[at:end], "\n")
	}
}

func isExpression(text string) bool {
	_, err := parser.ParseExpr(text)
	return err == nil && !strings.Contains(text, "//")
}

// isNegation reports whether a line that starts with ! is, or begins, a Go expression. A word that names nothing in
// scope is a program's name.
func isNegation(line string, lookup func(string) types.Object) bool {
	match := negated.FindStringSubmatch(line)
	if match == nil || !check.Parses(line) && !check.Continues(line) {
		return false
	}
	name, next := match[1], match[2]
	if _, isPackage := lookup(name).(*types.PkgName); isPackage {
		return next == "."
	}
	return name == "" || next == "(" || lookup(name) != nil || name == "true" || name == "false"
}

var (
	looseName = regexp.MustCompile(`^["']?\pL[\pL\pN_ .-]*["']?;?$`)
	nameWord  = regexp.MustCompile(`[\pL\pN_]+`)
)

// Check returns what is wrong with a command, if that is plain before it runs.
func (c Command) Check() error {
	var names []string
	for _, m := range Manuals {
		names = append(names, m.Name)
	}
	switch {
	case c.Name == Ask+Ask:
	case c.Tables() > 0:
		return c.checkQuestion()
	case c.Name == SQL[1:]:
		return errors.New("there is no command %sql; write %%sql on a line of its own, with the query below it")
	case !slices.Contains(names, c.Name):
		if near, ok := nearest.Name(c.Name, names); ok {
			return fmt.Errorf("there is no command %s; did you mean %s?", c.Name, near)
		}
		return fmt.Errorf("there is no command %s; %%help lists them", c.Name)
	case c.Args != "" && (c.Name == Help || c.Name == Who || c.Name == Reset && c.Args != "-f"):
		return fmt.Errorf("%s takes no arguments", c.Name)
	case c.Name == SQL && token.IsKeyword(c.Args):
		return fmt.Errorf("the word %s is reserved in Go, so it cannot name a query; write %%%%sql my_%[1]s", c.Args)
	case c.Name == SQL && looseName.MatchString(c.Args) && !token.IsIdentifier(c.Args) && !statement.MatchString(c.Args):
		return fmt.Errorf("a query's name has only letters, digits and _; write %%%%sql %s", strings.Join(nameWord.FindAllString(c.Args, -1), "_"))
	case c.Name == SQL && c.Args != "" && (!token.IsIdentifier(c.Args) || c.Args == "_"):
		return fmt.Errorf("%q cannot name a variable; write %%%%sql or %%%%sql name, with the query on the next line", c.Args)
	case c.Name == SQL && c.Args == "ctx":
		return errors.New("each cell gets a new ctx, so the result needs another name")
	case c.Name == Shell && c.Args == "":
		return errors.New("the ! needs a command after it")
	}
	return nil
}
