package sparksql

// This file turns RE2's patterns into Java's. The two look alike and differ in silence: in what $ and . make of line
// ends, in \b and \s, in [[:alpha:]] and [a&&b]. So a pattern is parsed, and written again with nothing left to convention.

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/lists"
	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// optionsAt says which argument of each function holds its options.
var optionsAt = map[plan.Op]int{
	"regexp_matches": 2, "regexp_full_match": 2, "string_split_regex": 2, "regexp_extract": 3, "regexp_extract_all": 3, "regexp_replace": 3,
}

func (w sparkWriter) regexpRule(e *plan.Expr) (rule, bool) {
	at, known := optionsAt[e.Op]
	if !known {
		return rule{}, false
	}
	pattern, ok := w.constant(e, 1, "pattern")
	var options string
	if ok && len(e.Args) > at {
		options, ok = w.constant(e, at, "options")
	}
	if !ok {
		return null(e), true
	}
	parsed, err := parseRE2(pattern, options)
	if err != nil {
		return rule{sql: w.refuse("%s cannot take the pattern %q: %v", e.Op, pattern, err)}, true
	}
	if e.Op != "regexp_matches" && e.Op != "regexp_full_match" && repeatsNothing(parsed) {
		w.refuse("%s cannot take the pattern %q, which repeats a part that can match nothing", e.Op, pattern)
	}
	java, hole := javaPattern(parsed), fmt.Sprintf("@%d", len(e.Args)+1)
	switch e.Op {
	case "regexp_matches":
		return rule{sql: "(@1 RLIKE " + hole + ")", constants: []string{Text(java)}}, true
	case "regexp_full_match":
		return rule{sql: "(@1 RLIKE " + hole + ")", constants: []string{Text(`\A(?:` + java + `)\z`)}}, true
	case "string_split_regex":
		if !advances(parsed) {
			w.refuse("%s cannot take the pattern %q, which has an anchor or can match nothing", e.Op, pattern)
		}
		return rule{sql: "split(@1, " + hole + ")", constants: []string{Text(java)}}, true
	case "regexp_extract", "regexp_extract_all":
		return w.extracting(e, parsed, hole), true
	default:
		return w.replacing(e, parsed, strings.Contains(options, "g")), true
	}
}

func (w sparkWriter) extracting(e *plan.Expr, parsed *syntax.Regexp, hole string) rule {
	var group int64
	missing := false
	if len(e.Args) > 2 {
		group, _ = e.Args[2].Value.(int64)
		if e.Args[2].Op != plan.OpLiteral || group < 0 || group > 9 {
			w.refuse("the group of %s must be a constant from 0 to 9", e.Op)
		}
		missing = e.Args[2].Value == nil || int(group) > parsed.MaxCap()
	}
	switch {
	case e.Op == "regexp_extract_all" && (missing || !advances(parsed) || group > 0 && !alwaysFills(parsed, int(group))):
		w.refuse("regexp_extract_all takes a pattern that has no anchor and cannot match nothing, and a group that every match fills")
	case missing:
		return rule{sql: "left(@1, 0)"}
	}
	return rule{sql: fmt.Sprintf("%s(@1, %s, %d)", e.Op, hole, group), constants: []string{Text(javaPattern(parsed))}}
}

// advances reports whether each match of a pattern takes a character, and does not depend on those around it. Engines then agree
// on where the next match starts.
func advances(re *syntax.Regexp) bool {
	var anchored func(*syntax.Regexp) bool
	anchored = func(re *syntax.Regexp) bool {
		return re.Op >= syntax.OpBeginLine && re.Op <= syntax.OpNoWordBoundary || slices.ContainsFunc(re.Sub, anchored)
	}
	empty, _ := regexp.MatchString(re.String(), "") // it was parsed, so it compiles
	return !empty && !anchored(re)
}

// alwaysFills reports whether a group is part of every match. Where it is not, DuckDB gives NULL and Spark an empty text.
func alwaysFills(re *syntax.Regexp, group int) bool {
	if re.Op == syntax.OpCapture && re.Cap == group {
		return true
	}
	needed := re.Op == syntax.OpCapture || re.Op == syntax.OpConcat || re.Op == syntax.OpPlus
	return needed && slices.ContainsFunc(re.Sub, func(part *syntax.Regexp) bool { return alwaysFills(part, group) })
}

// repeatsNothing finds the loops whose last turn can be empty. Java and RE2 leave different text in their groups.
func repeatsNothing(re *syntax.Regexp) bool {
	loops := re.Op == syntax.OpStar || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Max != re.Min && re.Max != 1
	if loops {
		if empty, _ := regexp.MatchString(re.Sub[0].String(), ""); empty { // it was parsed, so it compiles
			return true
		}
	}
	return slices.ContainsFunc(re.Sub, repeatsNothing)
}

func parseRE2(pattern, options string) (*syntax.Regexp, error) {
	flags := syntax.Perl
	for _, option := range options {
		switch option {
		case 'c':
			flags &^= syntax.FoldCase
		case 'i':
			flags |= syntax.FoldCase
		case 'l':
			flags |= syntax.Literal
		case 'm', 'n', 'p':
			flags &^= syntax.DotNL
		case 's':
			flags |= syntax.DotNL
		case 'g', ' ', '\t', '\n':
		default:
			return nil, fmt.Errorf("there is no option %q", option)
		}
	}
	return syntax.Parse(pattern, flags)
}

var (
	reference       = regexp.MustCompile(`(?s)\\.?|\$`)
	plainRewritings = map[string]string{`\\`: `\\`, `$`: `\$`}
)

// replacing wraps the pattern in a group, so that the user's groups count from 2, or from 3 after the text that is passed
// over on the way to the only match.
func (w sparkWriter) replacing(e *plan.Expr, parsed *syntax.Regexp, all bool) rule {
	// RE2 does not count an empty match that touches the match before it.
	pattern, whole, replacement := wholeCharacter+`((?>`+javaPattern(parsed)+`))(?:(?!\G)|\A)`, 1, ""
	if !all {
		pattern, whole, replacement = `\A((?s:.)*?)(`+javaPattern(parsed)+`)`, 2, "$1"
	}
	written, ok := w.constant(e, 2, "replacement")
	if !ok {
		return null(e)
	}
	// An escape after each group's number keeps a digit that follows from joining it.
	for rest := written; rest != ""; {
		at := reference.FindStringIndex(rest)
		if at == nil {
			at = []int{len(rest), len(rest)}
		}
		if rest[0] >= '0' && rest[0] <= '9' {
			replacement += `\`
		}
		switch mark := rest[at[0]:at[1]]; {
		case mark == "" || plainRewritings[mark] != "":
			replacement += rest[:at[0]] + plainRewritings[mark]
		case len(mark) == 2 && mark[1] >= '0' && int(mark[1]-'0') <= min(9, parsed.MaxCap()):
			replacement += fmt.Sprintf("%s$%d", rest[:at[0]], whole+int(mark[1]-'0'))
		default:
			w.refuse(`the replacement of regexp_replace has %s, which is neither \\ nor a group of the pattern`, mark)
		}
		rest = rest[at[1]:]
	}
	n := len(e.Args)
	return rule{sql: fmt.Sprintf("regexp_replace(@1, @%d, @%d)", n+1, n+2), constants: []string{Text(pattern), Text(replacement)}}
}

// wholeCharacter keeps Java from finding an empty match between the halves of a character such as an emoji.
const wholeCharacter = `(?![\x{DC00}-\x{DFFF}])`

var javaAtoms = map[syntax.Op]string{
	syntax.OpNoMatch: `(?!)`, syntax.OpEmptyMatch: `(?:)`, syntax.OpAnyChar: `(?s:.)`, syntax.OpAnyCharNotNL: `[^\n]`,
	syntax.OpBeginLine: `(?<![^\n])`, syntax.OpEndLine: `(?![^\n])`, syntax.OpBeginText: `\A`, syntax.OpEndText: `\z`,
	syntax.OpWordBoundary: `(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))`, syntax.OpNoWordBoundary: wholeCharacter + `(?:(?<=\w)(?=\w)|(?<!\w)(?!\w))`,
}

func javaPattern(re *syntax.Regexp) string {
	if atom, ok := javaAtoms[re.Op]; ok {
		return atom
	}
	parts := lists.Map(re.Sub, javaPattern)
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			parts = append(parts, javaLiteral(r, re.Flags&syntax.FoldCase != 0))
		}
		return strings.Join(parts, "")
	case syntax.OpCharClass:
		return javaClass(re.Rune)
	case syntax.OpCapture:
		return "(" + parts[0] + ")"
	case syntax.OpConcat:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	}
	times := map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}[re.Op]
	if re.Op == syntax.OpRepeat {
		times = strings.Replace(fmt.Sprintf("{%d,%d}", re.Min, re.Max), "-1", "", 1)
	}
	if re.Flags&syntax.NonGreedy != 0 {
		times += "?"
	}
	// Java repeats a bare class in a loop, but a group by recursion, which a long text can overflow.
	if op := re.Sub[0].Op; op == syntax.OpCharClass && len(re.Sub[0].Rune) > 0 || op == syntax.OpAnyCharNotNL {
		return parts[0] + times
	}
	return "(?:" + parts[0] + ")" + times
}

func javaLiteral(r rune, anyCase bool) string {
	forms := javaRune(r)
	if !anyCase || unicode.SimpleFold(r) == r {
		return forms
	}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		forms += javaRune(other)
	}
	return "[" + forms + "]"
}

func javaClass(ranges []rune) string {
	if len(ranges) == 0 {
		return javaAtoms[syntax.OpNoMatch]
	}
	var class strings.Builder
	for i := 0; i < len(ranges); i += 2 {
		if class.WriteString(javaRune(ranges[i])); ranges[i+1] != ranges[i] {
			class.WriteString("-" + javaRune(ranges[i+1]))
		}
	}
	return "[" + class.String() + "]"
}

func javaRune(r rune) string {
	if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		return string(r)
	}
	return fmt.Sprintf(`\x{%X}`, r)
}
