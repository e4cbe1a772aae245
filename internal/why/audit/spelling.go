package audit

// This file says when a value in the data is another spelling of a constant. The engine finds the values that may be, and Go decides.

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// Each accented letter, and the plain one at the same place.
const (
	accented   = "àáâãäåāăąçćčďèéêëēėęěğìíîïīıłñńňòóôõöøōőřśşšťùúûüūůűýÿźżž"
	unaccented = "aaaaaaaaacccdeeeeeeeegiiiiiilnnnoooooooorssstuuuuuuuyyzzz"
)

// blanks are the characters that count as spaces.
const blanks = " \t\r\n\u00a0"

// folded gives a text without its case and accents, with a rune for each of its own.
func folded(text string) []rune {
	runes, letters := []rune(text), []rune(accented)
	for i, r := range runes {
		runes[i] = unicode.ToLower(r)
		if at := slices.Index(letters, runes[i]); at >= 0 {
			runes[i] = rune(unaccented[at])
		}
	}
	return runes
}

// squeezed is folded without the spaces.
func squeezed(text string) []rune {
	return slices.DeleteFunc(folded(text), func(r rune) bool { return strings.ContainsRune(blanks, r) })
}

func letters(text string) int {
	return len(slices.DeleteFunc([]rune(text), func(r rune) bool { return !unicode.IsLetter(r) }))
}

// isWord reports whether a text is unlikely to recur by chance.
func isWord(text string) bool { return letters(text) >= 3 }

// mayHaveSlip reports whether a text is so long that one wrong letter is likelier a slip than another value. Short codes are not: AKO and
// APO are two airports.
func mayHaveSlip(text string) bool {
	return letters(text) > 3 || isWord(text) && text != strings.ToUpper(text)
}

// oneLetterApart reports whether a letter was changed, added, left out or swapped with the next. Digits never are: 2023 is no slip for
// 2024. Nor is a letter that stands alone, as in Plan A.
func oneLetterApart(a, b []rune) bool {
	start, end := 0, 0
	for start < min(len(a), len(b)) && a[start] == b[start] {
		start++
	}
	for start+end < min(len(a), len(b)) && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	x, y := a[start:len(a)-end], b[start:len(b)-end]
	inWord := start > 0 && unicode.IsLetter(a[start-1]) || end > 0 && unicode.IsLetter(a[len(a)-end])
	swapped := len(x) == 2 && len(y) == 2 && x[0] == y[1] && x[1] == y[0]
	return inWord && (swapped || max(len(x), len(y)) == 1) && !slices.ContainsFunc(slices.Concat(x, y), unicode.IsDigit)
}

// slips lists the patterns that a folded one may have been meant as, where one letter inside a word is wrong.
func slips(pattern []rune) (patterns []string) {
	const longest = 40
	if len(pattern) > longest || len(strings.Trim(string(pattern), "%_")) < 5 {
		return nil
	}
	for i := 1; i+1 < len(pattern); i++ {
		if before, r, next, after := string(pattern[:i]), pattern[i], pattern[i+1], string(pattern[i+2:]); unicode.IsLetter(pattern[i-1]) && unicode.IsLetter(r) {
			if patterns = append(patterns, before+"_"+string(pattern[i:])); unicode.IsLetter(next) {
				patterns = append(patterns, before+"_"+string(next)+after, before+string(next)+after, before+string(next)+string(r)+after)
			}
		}
	}
	return patterns
}

// nearAny returns a test that is true at least of each value that is, or respells, one of some constants.
func nearAny(value *plan.Expr, group []sought) *plan.Expr {
	lower := call("lower", value)
	if pattern := group[0].pattern(); pattern != "" {
		plain := call("trim", call("translate", lower, plan.Text(accented), plan.Text(unaccented)))
		var tests []*plan.Expr
		for _, p := range patternsFor(pattern) {
			tests = append(tests, call(plan.OpLike, plain, plan.Text(p)))
		}
		return plan.Or(tests...)
	}
	const mostSlips = 50
	plain := call("translate", lower, plan.Text(accented+blanks), plan.Text(unaccented))
	exact, texts, tests := []*plan.Expr{value}, []*plan.Expr{plain}, []*plan.Expr(nil)
	for _, s := range group {
		text := plan.Text(string(squeezed(s.text)))
		if exact, texts = append(exact, plan.Text(s.text)), append(texts, text); mayHaveSlip(s.text) && len(tests) < mostSlips {
			gap := call("abs", call(plan.OpSub, call("length", plain), plan.Int(int64(len(squeezed(s.text))))))
			tests = append(tests, call(plan.OpCase, above(gap, 1), plan.Bool(false), call(plan.OpLe, call("levenshtein", plain, text), plan.Int(2))))
		}
	}
	return plan.Or(append(tests, call(plan.OpIn, exact...), call(plan.OpIn, texts...))...)
}

// patternsFor gives a pattern folded, and then its slips.
func patternsFor(pattern string) []string {
	plain := folded(strings.TrimSpace(pattern))
	return append([]string{string(plain)}, slips(plain)...)
}

// respelt gives the constant as a value of the data spells it, if that is near. The distance is 1 for a wrong letter, and otherwise 0.
func (s sought) respelt(value string) (text string, distance int, ok bool) {
	if s.pattern() == "" {
		if slices.Equal(squeezed(value), squeezed(s.text)) {
			return value, 0, true
		}
		return value, 1, mayHaveSlip(s.text) && oneLetterApart(folded(strings.TrimSpace(value)), folded(strings.TrimSpace(s.text)))
	}
	for i, pattern := range patternsFor(s.pattern()) {
		if text, ok = filledIn(pattern, value, strings.Contains(s.text, "_")); ok {
			if s.pattern() != s.text {
				text = strings.Trim(text, "%")
			}
			return text, min(i, 1), i == 0 || oneLetterApart(folded(strings.TrimSpace(text)), folded(strings.TrimSpace(s.text)))
		}
	}
	return "", 0, false
}

// filledIn matches a value with a folded pattern, and gives the pattern in the value's own letters. If blank is set, each _ stays one.
func filledIn(pattern, value string, blank bool) (string, bool) {
	pieces := strings.Split(pattern, "%")
	groups := make([]string, len(pieces))
	for i, piece := range pieces {
		groups[i] = "(" + strings.ReplaceAll(regexp.QuoteMeta(piece), "_", ".") + ")"
	}
	plain, own := string(folded(value)), []rune(value)
	matcher, err := regexp.Compile(`(?s)^ *` + strings.Join(groups, ".*?") + ` *$`)
	if err != nil || !matcher.MatchString(plain) {
		return "", false
	}
	at := matcher.FindStringSubmatchIndex(plain)
	for i, piece := range pieces {
		start := len([]rune(plain[:at[2*i+2]]))
		letters := slices.Clone(own[start : start+len([]rune(piece))])
		for j, r := range []rune(piece) {
			if r == '_' && blank {
				letters[j] = r
			}
		}
		pieces[i] = string(letters)
	}
	if pieces[0] != "" {
		pieces[0] = plain[:at[2]] + pieces[0]
	}
	if last := len(pieces) - 1; pieces[last] != "" {
		pieces[last] += plain[at[len(at)-1]:]
	}
	return strings.Join(pieces, "%"), true
}
