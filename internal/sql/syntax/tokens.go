package syntax

// This file splits text into tokens.

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wherefore-kernel/wherefore/internal/plan"
)

// TokenKind tells tokens apart as far as spans need it.
type TokenKind uint8

// The kinds of token.
const (
	Word       TokenKind = iota // a keyword or a bare name
	QuotedName                  // "a name"
	Constant                    // a number or a string
	Parameter                   // $1
	Symbol
)

// Token is one word, name, constant or symbol.
type Token struct {
	Kind TokenKind
	Span plan.Span
	// Key is a symbol's text or a word in upper case. It is empty for other tokens, and for a word after a dot or AS.
	Key string
	// Pair is the index of the matching token, for brackets and for CASE and END. Otherwise it is the token's own.
	Pair int
	// Inside is the index of the innermost open bracket or CASE around the token, or -1.
	Inside int
}

var lexemes = []struct {
	kind    TokenKind
	pattern *regexp.Regexp
}{
	{Constant, regexp.MustCompile(`(?s)^(?:[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?)`)},
	{QuotedName, regexp.MustCompile(`^"(?:[^"]|"")*"`)},
	{Parameter, regexp.MustCompile(`^\$\d+`)},
	{Word, regexp.MustCompile(`^[^\x00-@\[-^{-\x7f\x60\pZ\x{feff}\x{200b}-\x{200f}\x{2060}][^\x00-#%-/:-@\[-^{-\x7f\x60\pZ\x{feff}\x{200b}-\x{200f}\x{2060}]*`)},
	{Symbol, regexp.MustCompile(`^(?:::|:=|->|<>|<=|>=|!=|==)`)},
}

var (
	dollarQuote = regexp.MustCompile(`^\$(?:[\pL_][\pL\d_]*)?\$`)
	closers     = map[string]string{"(": ")", "[": "]", "{": "}", "CASE": "END"}
)

func (t *Text) tokenize() error {
	masked := []byte(t.Source)
	inside, depth := -1, 0
	for at := 0; at < len(t.Source); {
		if n := blank(t.Source[at:]); n > 0 {
			if n > len(t.Source)-at {
				return Errorf(t.Span(at, at+2), "the comment is never closed")
			}
			// The parser would shorten a no-break space, and so move every later offset. It finds those by a rule that
			// takes a quote in a comment for the start of a string.
			if n > 1 {
				copy(masked[at:], strings.Repeat(" ", n))
			}
			at += n
			continue
		}
		kind, n := lexeme(t.Source[at:])
		i := len(t.Tokens)
		token := Token{Kind: kind, Span: t.Span(at, at+n), Pair: i, Inside: inside}
		if kind == Symbol || kind == Word && !t.keyIn(i-1, ".", "AS") {
			token.Key = strings.ToUpper(t.Source[at : at+n])
		}
		switch {
		case kind == Parameter:
			masked[at] = '_' // the parser gives no offset for a parameter, so it is shown a name
		case token.Key == "'" || token.Key == `"`:
			return Errorf(token.Span, "the quote %s is never closed", token.Key)
		case closers[token.Key] != "":
			if inside, depth = i, depth+1; depth > maxDepth {
				return At(token.Span, errTooDeep)
			}
		case inside >= 0 && closers[t.Tokens[inside].Key] == token.Key:
			token.Pair, t.Tokens[inside].Pair = inside, i
			inside, depth = t.Tokens[inside].Inside, depth-1
			token.Inside = inside
		}
		t.Tokens, at = append(t.Tokens, token), at+n
	}
	t.masked = string(masked)
	return nil
}

func lexeme(rest string) (TokenKind, int) {
	if rest[0] == '$' {
		if tag := dollarQuote.FindString(rest); tag != "" {
			if n := strings.Index(rest[len(tag):], tag); n >= 0 {
				return Constant, n + 2*len(tag)
			}
		}
	}
	for _, l := range lexemes {
		// Reading runes keeps the cost to the token's length, where matching a string can clear a table as long as the rest.
		if match := l.pattern.FindReaderIndex(strings.NewReader(rest)); match != nil {
			return l.kind, match[1]
		}
	}
	return Symbol, 1
}

// blank measures the space or comment that starts the text. A comment that is never closed is longer than the text.
func blank(rest string) int {
	if r, n := utf8.DecodeRuneInString(rest); unicode.IsSpace(r) || r == '\ufeff' || r == '\u2060' || r >= '\u200b' && r <= '\u200f' {
		return n
	}
	if strings.HasPrefix(rest, "--") {
		if n := strings.IndexAny(rest, "\r\n"); n >= 0 {
			return n
		}
		return len(rest)
	}
	if !strings.HasPrefix(rest, "/*") {
		return 0
	}
	for at, depth := 0, 0; at < len(rest); at++ {
		switch {
		case strings.HasPrefix(rest[at:], "/*"):
			at, depth = at+1, depth+1
		case strings.HasPrefix(rest[at:], "*/"):
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1
			}
		}
	}
	return len(rest) + 1
}

// Key returns the key of the i-th token, or nothing past either end.
func (t *Text) Key(i int) string {
	if i < 0 || i >= len(t.Tokens) {
		return ""
	}
	return t.Tokens[i].Key
}

// tokenAt returns the index of the token that holds a byte offset, or else of the last one before it.
func (t *Text) tokenAt(offset int) int {
	return max(0, sort.Search(len(t.Tokens), func(i int) bool { return t.Tokens[i].Span.Start > offset })-1)
}

// Locate returns the index of the token at one of the parser's offsets. It reports false where the parser gave none.
func (t *Text) Locate(location uint64) (int, bool) {
	if location > maxBytes*2 || int(location) < t.prefix {
		return 0, false
	}
	return t.tokenAt(int(location) - t.prefix), true
}

// Between returns the span from the first token to the last, both included.
func (t *Text) Between(first, last int) plan.Span {
	return t.Span(t.Tokens[first].Span.Start, t.Tokens[last].Span.End)
}

// Unquoted returns the name that the i-th token spells, without its quotes if it has them.
func (t *Text) Unquoted(i int) string {
	text := t.Of(t.Tokens[i].Span)
	if t.Tokens[i].Kind != QuotedName {
		return text
	}
	return strings.ReplaceAll(text[1:len(text)-1], `""`, `"`)
}

// Path reads the whole text as a dotted path. Keywords count as names here. It reports false for any other text.
func (t *Text) Path() ([]string, bool) {
	var names []string
	for i, token := range t.Tokens {
		switch {
		case i%2 == 1 && token.Key == ".":
		case i%2 == 0 && (token.Kind == Word || token.Kind == QuotedName):
			names = append(names, t.Unquoted(i))
		default:
			return nil, false
		}
	}
	return names, len(t.Tokens)%2 == 1
}

// keyIn reports whether the i-th token is one of the keys.
func (t *Text) keyIn(i int, keys ...string) bool { return slices.Contains(keys, t.Key(i)) }
