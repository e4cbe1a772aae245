// Package cluster runs queries on Apache Spark, over Spark Connect. Its sessions do all that those of package engine do,
// with the same results, and the data stays on the cluster. Paths are the cluster's.
//
// Read cluster.go first.
package cluster

import (
	"context"
	"errors"

	"github.com/wherefore-kernel/wherefore/cluster/internal/spark"
	"github.com/wherefore-kernel/wherefore/engine"
	"github.com/wherefore-kernel/wherefore/internal/frame/lazy"
	"github.com/wherefore-kernel/wherefore/internal/localspark"
	"github.com/wherefore-kernel/wherefore/internal/notebook/progress"
)

// Connect returns a session on the Spark Connect server at a URL such as "sc://host:15002", or
// "sc://host:443/;token=...;use_ssl=true". If the connection is lost, the next action connects again.
func Connect(ctx context.Context, url string, opts ...engine.Option) (*engine.Session, error) {
	return connected(ctx, spark.New(url, func() {}), opts)
}

// Open is Connect without the wait: the first action connects, and reports what is wrong with the URL or the server.
func Open(url string, opts ...engine.Option) (*engine.Session, error) {
	s, err := lazy.Open(spark.New(url, func() {}), opts)
	return (*engine.Session)(s), err
}

// Start runs a Spark master, that many workers and a Connect server on this machine, and returns a session there. They
// end when the session is closed or this process ends. Spark is found through SPARK_HOME or an installed pyspark.
func Start(ctx context.Context, workers int, opts ...engine.Option) (*engine.Session, error) {
	defer progress.Step(ctx, "Starting Spark")()
	if _, err := lazy.Open(nil, opts); err != nil {
		return nil, err
	}
	installed, err := localspark.Find()
	if err != nil {
		return nil, err
	}
	running, err := localspark.Start(ctx, localspark.Options{Spark: installed, Workers: workers})
	if err != nil {
		return nil, err
	}
	b := spark.New(running.URLWithToken(), running.Stop)
	abandon := b.Abandoner()
	go func() { abandon(running.Wait(context.Background())) }()
	return connected(ctx, b, opts)
}

func connected(ctx context.Context, b *spark.Backend, opts []engine.Option) (*engine.Session, error) {
	s, err := lazy.Open(b, opts)
	if err == nil {
		err = b.Connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return (*engine.Session)(s), nil
}
