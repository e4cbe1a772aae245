package cell

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkCell(b *testing.B) {
	for _, c := range []struct{ name, code string }{
		{"trivial", "x := 1"},
		{"million-turns", "s := 0\nfor i := range 1_000_000 { s += i % 7 }"},
		{"hundred-thousand-calls", "func inc(n int) int { return n + 1 }\ns := 0\nfor range 100_000 { s = inc(s) }"},
		{"hundred-thousand-entries", "m := map[int]int{}\nfor i := range 100_000 { m[i%100]++ }"},
	} {
		b.Run(c.name, func(b *testing.B) {
			session, err := NewSession()
			require.NoError(b, err)
			for b.Loop() {
				require.Nil(b, session.Run(b.Context(), Cell{Code: c.code, Count: 1, Cancel: func() {}}))
			}
		})
	}
}
