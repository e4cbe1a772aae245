package jinja

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// gives has what the tags of the random templates give. Some of it is also among their literal text.
var gives = map[string]string{
	"ref('t')": `"db"."main"."t"`, "config(a={'b': {'c': '}}'}})": "", "var('n')": "5", "m()": "\n  a = 5\n", "m('%}')": "b,\nc",
}

var token = regexp.MustCompile(`\w+|\S`)

var testTag = regexp.MustCompile(`(?s)\{#(-?).*?(-?)#\}|\{%(-?) (if true|if false|else|endif|set x = 1) (-?)%\}|\{\{(-?) (ref\('t'\)|config\(.*?'\}\}\)|var\('n'\)|m\(\)|m\('%\}'\)) (-?)\}\}`)

// render is Jinja for the random templates. It also gives the line that each byte comes from.
func render(template string) (text string, lines []int) {
	template = strings.ReplaceAll(template, "\r\n", "\n")
	live, strips, at := []bool{true}, false, 0
	write := func(piece string, from, step int) {
		if !strings.Contains(fmt.Sprint(live), "false") {
			for i := range len(piece) {
				lines = append(lines, 1+strings.Count(template[:from+i*step], "\n"))
			}
			text += piece
		}
	}
	for _, match := range append(testTag.FindAllStringIndex(template, -1), []int{len(template), len(template)}) {
		tag, data := template[match[0]:match[1]], template[at:match[0]]
		if strips {
			data = strings.TrimLeft(data, " \n")
		}
		from := match[0] - len(data)
		if tag != "" && tag[2] == '-' {
			data = strings.TrimRight(data, " \n")
		}
		write(data, from, 1)
		if tag == "" {
			break
		}
		at, strips = match[1], tag[len(tag)-3] == '-'
		switch body := strings.Trim(tag[2:len(tag)-2], "- "); {
		case tag[1] == '{':
			write(gives[body], match[0], 0)
		case body == "if true" || body == "if false":
			live = append(live, body == "if true")
		case body == "else":
			live[len(live)-1] = !live[len(live)-1]
		case body == "endif":
			live = live[:len(live)-1]
		}
	}
	return text, lines
}

func randomTemplate(r *rand.Rand, depth int) string {
	one := func(of ...string) string { return of[r.IntN(len(of))] }
	tag := func(open, body, shut string) string {
		return open + one("", "", "-") + " " + body + " " + one("", "", "-") + shut
	}
	var b strings.Builder
	for range 1 + r.IntN(7) {
		switch n := r.IntN(10); {
		case n < 5:
			b.WriteString(one("select ", "a = 5", "\n", "\n  ", " b,\nc", " and ", "é", "where x\n"))
		case n < 7:
			b.WriteString(tag("{{", one("ref('t')", "config(a={'b': {'c': '}}'}})", "var('n')", "m()", "m('%}')"), "}}"))
		case n == 7:
			b.WriteString(one(tag("{#", "a {{ b\n", "#}"), tag("{%", "set x = 1", "%}")))
		case depth > 0:
			b.WriteString(tag("{%", one("if true", "if false"), "%}") + randomTemplate(r, depth-1))
			b.WriteString(one("", tag("{%", "else", "%}")+randomTemplate(r, depth-1)) + tag("{%", "endif", "%}"))
		}
	}
	return b.String()
}

func TestNoLineIsWrongAndEachPatchGivesTheEditedText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var bytes, placed, edited, patched int
	for range 3000 {
		template := randomTemplate(r, 2)
		if r.IntN(4) == 0 {
			template = strings.ReplaceAll(template, "\n", "\r\n")
		}
		compiled, lines := render(template)
		m := Align(template, compiled, []string{gives["ref('t')"]})
		for at, want := range lines {
			if line, _ := m.Place(at); line != 0 {
				require.Equal(t, want, line, "byte %d of %q from %q", at, compiled, template)
				placed++
			}
			bytes++
		}
		start := r.IntN(len(compiled) + 1)
		end := min(len(compiled), start+r.IntN(12))
		e := Edit{start, end, []string{"", "new", " or\n y", "(" + compiled[start:end] + ")", " join " + gives["ref('t')"]}[r.IntN(5)]}
		after, err := m.Patch([]Edit{e}, map[string]string{gives["ref('t')"]: "{{ ref('t') }}"})
		if edited++; err == nil {
			patched++
			got, _ := render(after)
			want := compiled[:start] + e.Text + compiled[end:]
			require.Equal(t, token.FindAllString(want, -1), token.FindAllString(got, -1), "%q with %+v became %q", template, e, after)
		}
	}
	require.Greater(t, placed, bytes*8/10)
	require.Greater(t, patched, edited/3)
}

func TestPatch(t *testing.T) {
	const table = `"d"."s"."t"`
	for _, c := range []struct {
		template, compiled string
		edits              []string // old and new texts, in turn
		want               any
	}{
		{"from {{ ref('t') }} p", "from " + table + " p", []string{table, "(from " + table + " limit 1)"}, "from (from {{ ref('t') }} limit 1) p"},
		{"from a", "from a", []string{"a", `a join "d"."s"."u" using (id)`}, "from a join {{ ref('u') }} using (id)"},
		{"where n > {{ var('n') }}", "where n > 5", []string{"n > 5", "n >= 5"}, "where n >= {{ var('n') }}"},
		{"where n > {{ var('n') }}", "where n > 5", []string{"n > 5", "n > 4"}, ErrGenerated},
		{"where n > {{ var('n') }}", "where n > 5", []string{"n > 5", "n > 55"}, ErrGenerated},
		{"where n > {{ var('n') }}", "where n > 5", []string{"n > 5", "n > 5.5"}, ErrGenerated},
		{"where n > '{{ var('n') }}'", "where n > '2020'", []string{"'2020'", "'2020-01'"}, ErrGenerated},
		{"where a and n > {{ var('n') }}", "where a and n > 5", []string{" and n > 5", ""}, "where a"},
		{"on k where n > {{ var('n') }}", "on k where n > 5", []string{"k", "k and n > 5", " where n > 5", ""}, "on k and n > {{ var('n') }}"},
		{"select {{ m() }} as x", "select \n a + b\n as x", []string{"a + b", "coalesce(a + b, 0)"}, "select \n coalesce({{ m() }}, 0)\n as x"},
		{"where {{ m() }}\nlimit 1", "where \n a\n\nlimit 1", []string{" a", " a and b"}, "where {{ m() }} and b\n\nlimit 1"},
		{"select {% for c in cs %}{{ c }}, {% endfor %}z", "select a, b, z", []string{"b", "c"}, ErrGenerated},
		{"where a {% if x %}and b{% endif %}", "where a and b", []string{"a and b", "c"}, ErrBranches},
		{"{% if x %}where a{% else %}where a{% endif %}", "where a", []string{" a", " b"}, ErrUnclear},
		{"where a = 'x'", "where a = 'x'", []string{"x", "{{x"}, ErrUnclear},
		{"{% set q %}where a{% endset %}{% raw %}where '{{' = a{% endraw %}", "where '{{' = a", []string{"= a", "= b"}, "{% set q %}where a{% endset %}{% raw %}where '{{' = b{% endraw %}"},
		{"from {{ ref('t') }} where a", "from s.t where a", []string{" a", " b"}, "from {{ ref('t') }} where b"},
		{"select 1", "select 2", []string{"select", "from"}, ErrUnclear},
	} {
		var edits []Edit
		for i := 0; i < len(c.edits); i += 2 {
			at := strings.LastIndex(c.compiled, c.edits[i])
			edits = append(edits, Edit{at, at + len(c.edits[i]), c.edits[i+1]})
		}
		got, err := Align(c.template, c.compiled, []string{table}).Patch(edits, map[string]string{`"d"."s"."u"`: "{{ ref('u') }}"})
		if want, refused := c.want.(error); refused {
			require.ErrorIs(t, err, want, "%s became %s", c.template, got)
		} else {
			require.NoError(t, err, c.template)
			require.Equal(t, c.want, got)
		}
	}
}

func TestALoopIsPlacedAtItsTag(t *testing.T) {
	const compiled = "select\n  a,\n  b,\n  z"
	m := Align("select\n  {%- for c in cs %}\n  {{ c }},\n  {%- endfor %}\n  z", compiled, nil)
	for text, want := range map[string][2]int{"b": {2, 3}, "z": {5, 3}} {
		line, column := m.Place(strings.Index(compiled, text))
		require.Equal(t, want, [2]int{line, column})
	}
}

func TestBlankedKeepsLinesAndColumns(t *testing.T) {
	require.Equal(t, "a _        \n     /* b */ c", Blanked("a {{ é('}}'\n) }} {# b #} c"))
}
