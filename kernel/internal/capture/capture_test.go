package capture

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestDeliversWholeCharactersInFewBatches(t *testing.T) {
	var batches []string
	streams, err := Start(func(_, text string) { batches = append(batches, text) })
	require.NoError(t, err)
	const line, lines = "世界\x00\n", 100_000
	for range lines {
		fmt.Print(line[:2])
		fmt.Print(line[2:])
	}
	streams.Stop()

	require.True(t, strings.Join(batches, "") == strings.Repeat(line, lines), "the text has changed")
	require.Less(t, len(batches), lines/10)
	for _, batch := range batches {
		require.True(t, utf8.ValidString(batch))
	}
}

func TestDeliversWithoutAFlush(t *testing.T) {
	delivered := make(chan string, 1)
	streams, err := Start(func(name, text string) { delivered <- name + " " + text })
	require.NoError(t, err)
	fmt.Fprint(os.Stderr, "no newline")
	got := <-delivered
	streams.Stop()
	require.Equal(t, "stderr no newline", got)
}
