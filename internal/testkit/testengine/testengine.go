// Package testengine gives tests their sessions: on the embedded engine, and on a Spark cluster with two workers. Read
// testengine.go first.
package testengine

import (
	"context"
	"errors"
	"flag"
	"os"
	"sync"
	"testing"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/localspark"
	"github.com/wherefore-kernel/wherefore/internal/testkit/manual"
)

// The variables that name a running cluster and its web pages. Without them each package's tests start their own.
const (
	URLVariable = "WHEREFORE_TEST_CLUSTER"
	UIVariable  = "WHEREFORE_TEST_CLUSTER_UI"
)

var scale = flag.Int("spark.scale", 1, "try this many times the usual number of random cases on Spark")

// Sample returns how many random cases to try on Spark, given the usual number.
func Sample(usual int) int { return usual * *scale }

// Cases returns how many random or costly cases to try on the embedded engine: all, or under -short a tenth of them.
func Cases(all int) int {
	if testing.Short() {
		return (all + 9) / 10
	}
	return all
}

// Embedded returns a session that ends with the test.
func Embedded(t testing.TB, opts ...engine.Option) *engine.Session {
	t.Helper()
	db, err := engine.Open(opts...)
	return closing(t, db, err)
}

// Spark returns a session on the shared cluster that ends with the test.
func Spark(t testing.TB, opts ...engine.Option) *engine.Session {
	t.Helper()
	return Connect(t, Cluster(t).URL, opts...)
}

// Connect returns a session at a URL that ends with the test.
func Connect(t testing.TB, url string, opts ...engine.Option) *engine.Session {
	t.Helper()
	db, err := cluster.Connect(t.Context(), url, opts...)
	return closing(t, db, err)
}

func closing(t testing.TB, db *engine.Session, err error) *engine.Session {
	t.Helper()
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

// Numbers returns a frame whose column N counts n rows from 0.
func Numbers(db *engine.Session, n int) *engine.Frame {
	rows := make([]struct{ N int }, n)
	for i := range rows {
		rows[i].N = i
	}
	return db.From(rows)
}

// FindSpark returns the Spark that `make test` installs, or else the user's.
func FindSpark() (localspark.Installation, error) {
	for _, home := range localspark.InEnvironment(manual.Checkout(".spark")) {
		return localspark.At(home)
	}
	return localspark.Find()
}

// Installation is FindSpark for a test. Without Spark the test is skipped, or fails if CI=true. Under -short it is skipped.
func Installation(t testing.TB) localspark.Installation {
	t.Helper()
	manual.SkipIfShort(t, "Spark")
	found, err := FindSpark()
	if errors.Is(err, localspark.ErrNoSpark) && os.Getenv("CI") != "true" {
		t.Skip("Spark is missing; `make test` sets it up")
	}
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// Brief tunes the clusters that this process and its children start for many tiny queries. On those, Java's optimising
// compiler and concurrent collector take more time than they give back. MetaspaceSize spares the full collections that
// loading Spark's classes would set off.
func Brief() {
	const options = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC -XX:MetaspaceSize=400m"
	_ = os.Setenv("JAVA_TOOL_OPTIONS", options) // the name is valid
}

var shared struct {
	sync.Once
	cluster *localspark.Cluster
	err     error
}

// Cluster returns the addresses of the cluster that tests share. No test may harm it.
func Cluster(t testing.TB) Addresses {
	t.Helper()
	manual.SkipIfShort(t, "Spark")
	if url := os.Getenv(URLVariable); url != "" {
		return Addresses{URL: url, UI: os.Getenv(UIVariable)}
	}
	installed := Installation(t)
	shared.Do(func() {
		Brief()
		shared.cluster, shared.err = localspark.Start(context.Background(), localspark.Options{Spark: installed, Workers: 2, Shared: true})
	})
	if shared.err != nil {
		t.Fatal(shared.err)
	}
	return Addresses{URL: shared.cluster.URL, UI: shared.cluster.UI}
}
