package measure

// This file has what the benchmarks' commands share.

import (
	"context"
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
)

// Main parses the flags, and runs a benchmark with the folder for its generated data. It exits if that fails.
func Main(run func(ctx context.Context, dir string) error) {
	work := flag.String("work", filepath.Join("build", "bench"), "the folder for generated data, which is kept")
	flag.Parse()
	log.SetFlags(0)
	dir, err := filepath.Abs(*work)
	if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err == nil {
		err = run(context.Background(), dir)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}
