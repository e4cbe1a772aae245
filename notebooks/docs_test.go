package notebooks

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var (
	cellBlock = regexp.MustCompile("(?ms)^```(go\n|sql\n%)(.*?)^```")
	// A line that ends in such a comment ends a cell, whose output must hold the comment's text.
	shows = regexp.MustCompile(`(?://|--) shows (.*)\n`)
	link  = regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`)
)

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

// exampleFolder holds the files that the examples name: the tutorials' data, and some sales.
func exampleFolder(t *testing.T) string {
	dir := t.TempDir()
	var sales bytes.Buffer
	zipped := gzip.NewWriter(&sales)
	_, err := zipped.Write([]byte("Day,Price\n01/02/2024,12.50\n03/02/2024,4\n"))
	require.NoError(t, errors.Join(err, zipped.Close(), os.CopyFS(filepath.Join(dir, "data"), os.DirFS("data")),
		os.Mkdir(filepath.Join(dir, "sales"), 0o755), os.WriteFile(filepath.Join(dir, "sales", "2024-02.csv.gz"), sales.Bytes(), 0o644)))
	return dir
}

// The blocks of Go, and of SQL with commands, of each page run in order, as the cells of a new notebook. The tests of cmd/wherefore build the one whole program.
func TestTheExamplesInTheDocs(t *testing.T) {
	type example struct{ page, shown string }
	cells, examples := []string{"%cd " + exampleFolder(t)}, []example{{}}
	for page, text := range pages(t) {
		cells, examples = append(cells, "%reset"), append(examples, example{page: page})
		for _, block := range cellBlock.FindAllStringSubmatch(text, -1) {
			code := strings.ReplaceAll(strings.TrimLeft(block[1], "gosql\n")+block[2], "sc://host:15002", testengine.Cluster(t).URL)
			for code != "" && !strings.HasPrefix(code, "package main") {
				end, shown := len(code), ""
				if at := shows.FindStringSubmatchIndex(code); at != nil {
					end, shown = at[1], code[at[2]:at[3]]
				}
				cells, examples, code = append(cells, code[:end]), append(examples, example{page, shown}), code[end:]
			}
		}
	}
	claims := 0
	for i, got := range runCells(t, cells...) {
		assert.Empty(t, got.Failure(), "%s:\n%s", examples[i].page, cells[i])
		if examples[i].shown != "" {
			assert.Contains(t, got.Plain(), examples[i].shown, "%s:\n%s", examples[i].page, cells[i])
			claims++
		}
	}
	assert.Positive(t, claims)
}

func TestTheMessagesInTheDocs(t *testing.T) {
	dir := exampleFolder(t)
	for name, content := range map[string]string{
		"calls.csv":    "Num,Mo,Dur\nw,1,2\nx,1,2\ny,2,2\nz,3\n",
		"tweets.jsonl": strings.Repeat(`{"user": "Ann"}`+"\n", 5) + `{"user": "B`,
		"prices.csv":   "Day,Price\n01/02/2024,4\n",
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	const misspelt = "tweets.\n\tWhere(\"cuont > 10\").\n\tSelect(\"text\")"
	got := runCells(t, "%cd "+dir+"\n"+`tweets := db.Read("data/tweets.jsonl").Flatten("retweeted")`,
		"q := "+misspelt, "n, err := q.Count(ctx)", "db.SQL(\"SELECT text\\nFROM t\\nWHERE cuont > 10\", engine.Tables{\"t\": tweets})",
		`db.Read("calls.csv")`, `db.Read("tweets.jsonl")`, `db.Read("prices.csv")`,
		`db.Attach(ctx, "shop", "postgres://me:hunter2@127.0.0.1:port/shop")`)
	assert.Contains(t, got[len(got)-1].Failure(), "postgres://me:*******@", "the line is quoted without its password")
	assert.Equal(t, manual.Example(t, "docs/cells.md", "cell 2, line 2"), got[2].Failure()+"\n")

	var said string
	for _, cell := range got {
		said += cell.Failure() + "\n"
	}
	for line := range strings.Lines(manual.Example(t, "docs/queries.md", "cell ") + manual.Example(t, "docs/files.md", "calls.csv, line")) {
		assert.Contains(t, said, strings.TrimSpace(line))
	}
}

func TestTheLinksInTheDocs(t *testing.T) {
	unlinkable := regexp.MustCompile(`[^a-z0-9 -]`)
	for page, text := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(cellBlock.ReplaceAllString(text, ""), -1) {
			target := page
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if _, err := os.Stat(target); !assert.NoError(t, err, page) || found[2] == "" {
				continue
			}
			linked, err := os.ReadFile(target)
			require.NoError(t, err)
			var anchors []string
			for line := range strings.Lines(string(linked)) {
				if strings.HasPrefix(line, "#") {
					title := strings.TrimSpace(unlinkable.ReplaceAllString(strings.ToLower(line), ""))
					anchors = append(anchors, strings.ReplaceAll(title, " ", "-"))
				}
			}
			assert.Contains(t, anchors, found[2], "%s links to %s", page, target)
		}
	}
}
