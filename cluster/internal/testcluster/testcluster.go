// Package testcluster gives tests a Spark cluster with two workers.
package testcluster

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

// Spark returns the Spark that `make test` installs, or else the user's. Without one the test is skipped, or fails if
// CI=true.
func Spark(t testing.TB) localspark.Installation {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	found, err := localspark.Find()
	for _, home := range localspark.InEnvironment(filepath.Join(filepath.Dir(here), "..", "..", "..", ".spark")) {
		found, err = localspark.At(home)
	}
	if errors.Is(err, localspark.ErrNoSpark) && os.Getenv("CI") != "true" {
		t.Skip("Spark is missing; `make test` sets it up")
	}
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var shared struct {
	sync.Once
	cluster *localspark.Cluster
	err     error
}

// URL returns the address in WHEREFORE_TEST_CLUSTER, or else that of a cluster that lasts as long as this process.
func URL(t testing.TB) string {
	t.Helper()
	if url := os.Getenv("WHEREFORE_TEST_CLUSTER"); url != "" {
		return url
	}
	installed := Spark(t)
	shared.Do(func() {
		shared.cluster, shared.err = localspark.Start(context.Background(), localspark.Options{Spark: installed, Workers: 2})
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return shared.cluster.URL
}

// Open returns a session on that cluster, which ends with the test.
func Open(t testing.TB, opts ...engine.Option) *engine.Session {
	t.Helper()
	db, err := cluster.Connect(t.Context(), URL(t), opts...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := db.Close(); err != nil {
			t.Error(err)
		}
	})
	return db
}
