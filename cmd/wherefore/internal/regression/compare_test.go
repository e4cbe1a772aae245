package regression

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/notebook/ipynb"
)

func TestCompare(t *testing.T) {
	stream := func(name, text string) string {
		return fmt.Sprintf(`{"output_type": "stream", "name": %q, "text": %q}`, name, text)
	}
	shown := func(data string) string { return `{"output_type": "display_data", "data": {` + data + `}}` }
	failed := func(message string) string {
		return `{"output_type": "error", "ename": "Error", "evalue": "` + message + `", "traceback": ["` + message + `"]}`
	}
	for _, c := range []struct{ name, tag, saved, fresh, want string }{
		{"a stream cut elsewhere", "", stream("stdout", "ab"), stream("stdout", "a") + "," + stream("stdout", "b"), "^$"},
		{"lines or a string", "", shown(`"text/plain": ["a\n", "b"]`), shown(`"text/plain": "a\nb"`), "^$"},
		{"JSON in another order", "", shown(`"application/json": {"a": 1, "b": 2}`), shown(`"application/json": {"b":2,"a":1}`), "^$"},
		{"ignored", ignoreTag, stream("stdout", "1"), stream("stdout", "2"), "^$"},
		{"text", "", stream("stdout", "1"), stream("stdout", "2"), `(?s)cell 7 differs:\n  \| x\n.*\n-1\n\+2\n`},
		{"never saved", "", "", stream("stdout", "1"), `\n\+1\n`},
		{"another stream", "", stream("stdout", "1"), stream("stderr", "1"), `-\[stream stdout\]\n\+\[stream stderr\]`},
		{"only HTML", "", shown(`"text/html": "<p><b>1</b></p>"`), shown(`"text/html": "<p><b>2</b></p>"`), `\n-<b>1</b>\n\+<b>2</b>\n`},
		{"a picture", "", shown(`"image/png": "AAAA"`), shown(`"image/png": "BBBB"`), `\n-SHA-256 \w+\n\+SHA-256`},
		{"a large number", "", shown(`"application/json": 9007199254740992`), shown(`"application/json": 9007199254740993`), `\+9007199254740993`},
		{"another error", "raises-exception", failed("a"), failed("b"), `\n-a\n\+b\n`},
		{"a long diff", "", "", stream("stdout", strings.Repeat("1\n", 100)), `… and 43 more lines`},
	} {
		t.Run(c.name, func(t *testing.T) {
			with := func(outputs string) ipynb.Notebook {
				n, err := ipynb.Parse(fmt.Appendf(nil, `{"nbformat": 4, "cells": [
					{"execution_count": 7, "metadata": {"tags": [%q]}, "source": "x", "outputs": [%s]}]}`, c.tag, outputs))
				require.NoError(t, err)
				return n
			}
			assert.Regexp(t, c.want, compare(with(c.saved), with(c.fresh), false))
			inText := slices.Contains([]string{"text", "never saved", "another error", "a long diff"}, c.name)
			assert.Equal(t, inText, compare(with(c.saved), with(c.fresh), true) != "", "when only text is compared")
		})
	}
}

func TestReplaceKeepsLinksAndPermissions(t *testing.T) {
	folder := t.TempDir()
	file, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
	require.NoError(t, os.WriteFile(file, []byte("old"), 0o600))
	require.NoError(t, os.Symlink(file, link))
	require.NoError(t, replace(link, []byte("new")))
	content, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "new", string(content))
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
}
