package localspark

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATokenIsShownOnlyToItsClusterAndGoesWithIt(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	f, err := newFamily(0)
	require.NoError(t, err)
	c := &Cluster{token: "s3cr3t", family: f}
	require.NoError(t, c.share("15002"))
	for address, want := range map[string][2]string{
		"127.0.0.1:15002":     {"s3cr3t", "127.0.0.1:15002"},
		"localhost:15002":     {"s3cr3t", "127.0.0.1:15002"},
		"127.0.0.1:15003":     {"", "127.0.0.1:15003"},
		"127.0.0.2:15002":     {"", "127.0.0.2:15002"},
		"[::1]:15002":         {"", "[::1]:15002"},
		"spark.example:15002": {"", "spark.example:15002"},
	} {
		token, at := Token(address)
		assert.Equal(t, want, [2]string{token, at}, address)
	}
	f.stop()
	assert.NoFileExists(t, c.TokenFile)

	t.Setenv("HOME", os.DevNull)
	assert.ErrorContains(t, c.share("15002"), "set HOME to a folder of your own")
}
