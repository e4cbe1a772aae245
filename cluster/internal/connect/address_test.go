package connect

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATokenLeavesThisMachineOnlyOverTLS(t *testing.T) {
	for url, want := range map[string]struct {
		hostPort string
		tls      bool
	}{
		"sc://spark.example":                   {"spark.example:15002", false},
		" sc://spark.example:443/;token=t \n":  {"spark.example:443", true},
		"sc://spark.example;use_ssl=TRUE":      {"spark.example:15002", true},
		"sc://localhost/;token=t":              {"localhost:15002", false},
		"sc://[::1]:9/;token=t;":               {"[::1]:9", false},
		"sc://127.0.0.1/;token=t;use_ssl=true": {"127.0.0.1:15002", true},
	} {
		a, err := parseAddress(url)
		require.NoError(t, err, url)
		assert.Equal(t, want.hostPort, a.hostPort, url)
		assert.Equal(t, want.tls, a.tls, url)
	}
	_, err := parseAddress("sc://spark.example/;token=t;use_ssl=false")
	assert.ErrorContains(t, err, "only over TLS")
}
