package plan_test

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wherefore-kernel/wherefore/internal/plan"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

//go:generate go test -run TestTheManualListsTheCatalogue -save

var save = flag.Bool("save", false, "write the catalogue's table into the manual")

func TestTheManualListsTheCatalogue(t *testing.T) {
	var topics []string
	forms := map[string][]string{}
	for _, f := range plan.Functions() {
		if forms[f.Topic] == nil {
			topics = append(topics, f.Topic)
		}
		shown := f.Shown
		if shown == "" {
			shown = string(f.Name)
		}
		for form := range strings.SplitSeq(shown, ";") {
			if form = "`" + strings.ReplaceAll(form, "|", `\|`) + "`"; !slices.Contains(forms[f.Topic], form) {
				forms[f.Topic] = append(forms[f.Topic], form)
			}
		}
	}
	table := "| Kind | Supported |\n|---|---|\n"
	for _, topic := range topics {
		table += "| " + topic + " | " + strings.Join(forms[topic], " ") + " |\n"
	}
	path := manual.Checkout("docs", "queries.md")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	listed := regexp.MustCompile(`\| Kind \| Supported \|\n(\|.*\n)*`)
	if *save {
		page = listed.ReplaceAllLiteral(page, []byte(table))
		require.NoError(t, os.WriteFile(path, page, 0o644))
	}
	assert.Equal(t, table, string(listed.Find(page)), "run make generate")
}

func TestEachNameHasOneEntry(t *testing.T) {
	for _, f := range plan.Functions() {
		for _, name := range append(strings.Fields(f.Synonyms), string(f.Name)) {
			assert.Same(t, f, plan.Lookup(name), name)
		}
		if f.SparkOrNull != "" {
			assert.False(t, f.Is.Any(plan.Safe), "%s fails on Spark", f.Name)
		}
	}
}
