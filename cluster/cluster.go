// Package cluster runs queries on Apache Spark, over Spark Connect. Its sessions do all that those of package engine do,
// with the same results, and the data stays on the cluster. Paths are the cluster's.
//
// Read cluster.go first.
//
// # Differences from the embedded engine
//
// Floats can differ in their last digits, with the order of a sum. Since -0 equals 0, a group that has both shows either, and
// the embedded engine's sort can give 0 for -0. Spark fails a sum of integers that passes 64 bits on the way, even if the total
// fits. Java's regular expressions backtrack, so one with a loop within a loop can be very slow. Frame.SQL names a file by its
// stem, where Spark reads a view of it.
//
// # Files
//
// Files have the same columns, notes and rows, in the same order, as on the embedded engine, and Write gives the same text. A
// path without a scheme is on the cluster's default file system, and a relative one starts from the kernel's working folder. A
// `file:` path must be on a disk that the driver and every worker share. Credentials go in Spark's settings, and a URL that has
// a password or a query is refused.
//
// These are refused:
//
//   - Reading a workbook: read it without a cluster, and Write it as Parquet. Writing one of over 12 MB, since its rows pass
//     through the kernel.
//   - A Parquet column that has times of day (as fastparquet stores durations), intervals, UUIDs, geometries or 16-bit floats.
//     The other columns can be read.
//   - In Parquet, the fields of a table or a struct in which a name is empty, or two differ only in case.
//   - A Parquet file that is compressed with Brotli, or whose name starts with `.` or `_` or has a colon.
//   - In DateFormat, directives other than `%Y %y %m %b %h %B %d %a %A %H %I %p %M %S %f %g %z %c %x %X %T`.
//   - In JSON, `-NaN`, `nan` and `inf` in lower case, and form feeds between records.
//
// The cluster reads some files that the embedded engine may refuse: Parquet whose text is not UTF-8, large CSV with spaces
// after closing quotes, and a large JSON array with a comma after its last record.
//
// # Costs
//
//   - Each action's check for changes runs on the driver, with no job, and brings to the kernel names, sizes and times.
//   - The first look at Parquet runs on the driver, with no job, and brings to the kernel each distinct schema.
//   - The first look at CSV or JSON of up to 4 MB in 256 files runs in the kernel, with no job, on the whole files.
//   - The first look at larger CSV or JSON runs on the workers, in two to five passes, and brings to the kernel 320 KB from the
//     ends of each file, and summaries.
//   - A query runs on the workers, and brings to the kernel its result.
//
// One task reads all of a file that is compressed, is not UTF-8, is JSON other than a record a line, or is CSV with a line end
// inside quotes. Filters on folders such as `year=2024` spare whole files only in Parquet, where those on floats and on the
// fields of structs spare no rows, since a file's statistics leave NaN out. To Collect or Write the rows of several Parquet
// files in their order takes a sort. A file is known by its size, its time, and its inode or ETag where the file system has
// one.
//
// # Write and Save
//
// Write leaves one file, not a folder of parts. The workers fill pieces in the hidden folder, and the driver joins them and
// renames the whole. So the write needs room for two copies, and its last step goes at one machine's speed. Missing folders are
// made, except on a `file:` disk.
//
// HDFS and `file:` disks replace a file in one step. Elsewhere the old file is first renamed to `.NAME.replaced-…`, where it
// stays if the driver stops at that moment. On an object store each renaming is a copy, and Save can fail with a new folder
// half moved.
//
// Save and Load take the cluster's paths, their tables stay there, and a save opens on either engine.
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
//
// After `/;` in the URL:
//
//   - `token=...`: a bearer token. It goes over TLS unless the host is loopback, and no output or error repeats it.
//   - `use_ssl=true`: TLS, checked against the system's authorities or those in `SSL_CERT_FILE`
//   - `user_id=...`, `user_agent=...`: how Spark's pages name the session
//   - any other `name=value`: a header on each call; `session_id` is refused
//
// Each session sets what decides a query's meaning, such as ANSI mode and the time zone, and reads it back. A server that holds
// one of those at another value is refused, with the setting's name. It is free to reject the settings that only tune.
//
// # When things fail
//
//   - An interrupt. Spark cancels the job. Its tasks stop at their next input row, or in a join without a key at their next
//     pair. If one has not stopped after 8 seconds, the built-in cluster replaces its executor; yours does with
//     `spark.task.reaper.enabled`.
//   - A worker dies. Spark runs its tasks again. A provenance has each block on two executors, so it outlives one. The built-in
//     cluster stops with its last worker.
//   - A stream breaks or ends early. It is resumed where it stopped. A result counts only if the server says that it is
//     complete and no row is missing.
//   - The URL is wrong. The action fails: at once if the connection is refused, and after 12 seconds if nothing answers.
//   - A server that has answered goes away, or says that it is unavailable or busy. The cell shows `Waiting for Spark`, and
//     tries again for ten minutes or until an interrupt. The pauses grow to ten seconds, or are as long as the server asks. A
//     built-in cluster that has stopped is not waited for.
//   - The server restarts. Frames still work, in a new session. The tables that the cluster made for a provenance are gone, and
//     what needs them says so.
//   - A session is idle. Spark ends it, by default after an hour, and the next action opens another. One that holds a
//     provenance's tables reads a row of each block now and then, which keeps the session, and under dynamic allocation the
//     executors that have the blocks. It stops after eight hours without an action.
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
//
// Java comes from Spark's own conda environment, or else from `JAVA_HOME` or `PATH`.
//
//   - The processes and their temporary folder end with the session, the command or the kernel, even one that is killed.
//   - The workers share the machine's cores. `SPARK_DRIVER_MEMORY` and `SPARK_EXECUTOR_MEMORY` change the 2 GB that each
//     process gets. Your other Spark settings are not read. There are at most 32 workers.
//
// Java's processes listen on loopback, and every port asks for a secret, since whoever can connect can run code as you:
//
//   - Spark Connect: a random token. `cluster up` takes the one in `SPARK_CONNECT_AUTHENTICATE_TOKEN`, if that is set.
//   - the pages at the address that `cluster up` prints: any name, and the token as the password. cluster.Start serves none.
//   - the master, the workers, the executors and their own pages: secrets that stay in the cluster's folder
//
// `cluster up` keeps its token in a file under `~/.local/state/wherefore` that only you can read, and prints the file's name.
// Your sessions look there, so the URL holds no secret, and you can paste it into a shell or a cell as it is. Another user, or
// another client such as PySpark, adds `/;token=` and the file's content.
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
