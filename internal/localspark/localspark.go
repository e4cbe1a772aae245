// Package localspark runs a standalone Spark cluster on this machine: a master, workers and a Connect server, each a process
// that listens on loopback. Read localspark.go first.
package localspark

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// MaxWorkers bounds a cluster. Each worker is two Java processes, so more would only exhaust the machine.
const MaxWorkers = 32

const (
	loopback = "127.0.0.1"
	// startLimit is generous: on two busy cores a start takes a minute.
	startLimit = 5 * time.Minute
	// quickStart suits the processes that do little.
	quickStart = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
)

// Options describes a cluster.
type Options struct {
	Spark   Installation
	Workers int
	Port    int    // of the Connect server; 0 for any that is free
	Token   string // what clients must show; empty to ask for none
}

// Cluster is a running cluster.
type Cluster struct {
	Addresses
	token  string
	family *family
	stop   func()
	server *process
}

// Start returns once the Connect server listens and every worker has an executor. The cluster outlives ctx.
func Start(ctx context.Context, o Options) (*Cluster, error) {
	if o.Workers < 1 || o.Workers > MaxWorkers {
		return nil, fmt.Errorf("a cluster has 1 to %d workers, not %d", MaxWorkers, o.Workers)
	}
	if err := checkPort(o.Port); err != nil {
		return nil, err
	}
	f, err := newFamily(o.Workers + 2)
	if err != nil {
		return nil, fmt.Errorf("starting Spark: %w", err)
	}
	c := &Cluster{token: o.Token, family: f, stop: sync.OnceFunc(f.stop)}
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("Spark did not start within %v", startLimit))
	defer cancel()
	if err := c.launch(ctx, o); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func checkPort(port int) error {
	if port < 0 || port > 65535 {
		return fmt.Errorf("a port is between 0 and 65535, not %d", port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	if err != nil {
		return fmt.Errorf("port %d is not free; stop what uses it or choose another: %w", port, err)
	}
	return listener.Close()
}

// URLWithToken is the URL that a client needs.
func (c *Cluster) URLWithToken() string {
	if c.token == "" {
		return c.URL
	}
	return c.URL + "/;token=" + url.PathEscape(c.token)
}

// Stop ends every process of the cluster and removes its files. It can be called again.
func (c *Cluster) Stop() { c.stop() }

// Wait blocks until ctx ends, or with an error until the Connect server does. Spark carries on without a worker.
func (c *Cluster) Wait(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case p := <-c.family.ended:
			if p == c.server {
				return fmt.Errorf("Spark's %s has ended:\n%s", p.name, p.lastWords())
			}
		}
	}
}

// Every port is chosen by the process that binds it, and learnt from its log.
var (
	masterURL  = regexp.MustCompile(`Starting Spark master at (spark://\S+)\n`)
	serverPort = regexp.MustCompile(`Spark Connect server started at: \S*:(\d+)\n`)
	uiPort     = regexp.MustCompile(`service 'SparkUI' on port (\d+)\.`)
	executor   = regexp.MustCompile(`Registered executor .* with ID (\d+)`)
)

func (c *Cluster) launch(ctx context.Context, o Options) error {
	env, err := c.configure(o)
	if err != nil {
		return err
	}
	class := filepath.Join(o.Spark.Home, "bin", "spark-class")
	daemon := append(slices.Clip(env), "SPARK_DAEMON_JAVA_OPTS="+quickStart)
	master, err := c.family.start("master", daemon, class, "org.apache.spark.deploy.master.Master",
		"--host", loopback, "--port", "0", "--webui-port", "0")
	if err != nil {
		return err
	}
	address, err := c.await(ctx, master, masterURL, 1)
	if err != nil {
		return err
	}
	if o.Token != "" {
		env = append(env, "SPARK_CONNECT_AUTHENTICATE_TOKEN="+o.Token)
	}
	c.server, err = c.family.start("Connect server", env, class, "org.apache.spark.deploy.SparkSubmit", "--master", address,
		"--name", "Wherefore", "--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal")
	for i := 1; i <= o.Workers && err == nil; i++ {
		_, err = c.family.start(fmt.Sprint("worker ", i), daemon, class, "org.apache.spark.deploy.worker.Worker",
			"--host", loopback, "--port", "0", "--webui-port", "0", "--cores", strconv.Itoa(coresEach(o)),
			"--memory", executorMemory(), "--work-dir", filepath.Join(c.family.folder, fmt.Sprint("work-", i)), address)
	}
	if err != nil {
		return err
	}
	var port, ui string
	if port, err = c.await(ctx, c.server, serverPort, 1); err == nil {
		if ui, err = c.await(ctx, c.server, uiPort, 1); err == nil {
			_, err = c.await(ctx, c.server, executor, o.Workers)
		}
	}
	c.URL, c.UI = "sc://"+net.JoinHostPort(loopback, port), "http://"+net.JoinHostPort(loopback, ui)
	return err
}

// await waits until a process has said something n times, and returns the first.
func (c *Cluster) await(ctx context.Context, p *process, pattern *regexp.Regexp, n int) (string, error) {
	for {
		if found := p.says(pattern); len(found) >= n {
			return found[0], nil
		}
		select {
		case <-ctx.Done():
			return "", context.Cause(ctx)
		case ended := <-c.family.ended:
			return "", fmt.Errorf("Spark's %s did not start; it needs Java 17 or 21. It said:\n%s", ended.name, ended.lastWords())
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func coresEach(o Options) int { return max(1, runtime.GOMAXPROCS(0)/o.Workers) }

func executorMemory() string { return cmp.Or(os.Getenv("SPARK_EXECUTOR_MEMORY"), "2g") }

// configure writes the cluster's settings where only this user can read them, and returns the processes' environment.
func (c *Cluster) configure(o Options) ([]string, error) {
	folder := c.family.folder
	const deepStack = "-Xss16m" // which a deep plan needs
	settings := fmt.Sprintf(`spark.authenticate true
spark.authenticate.secret %s
spark.master.rest.enabled false
spark.driver.host %[2]s
spark.driver.bindAddress %[2]s
spark.connect.grpc.binding.address %[2]s
spark.connect.grpc.binding.port %d
spark.ui.port 0
spark.ui.killEnabled false
spark.ui.showConsoleProgress false
spark.sql.ui.retainedExecutions 50
spark.sql.catalogImplementation in-memory
spark.sql.shuffle.partitions %d
spark.locality.wait 0
spark.driver.memory %s
spark.executor.memory %s
spark.driver.extraJavaOptions %[7]s -XX:+UseParallelGC
spark.executor.extraJavaOptions %[7]s -XX:+UseParallelGC
spark.task.reaper.enabled true
spark.task.reaper.pollingInterval 1s
spark.task.reaper.killTimeout 10s
`, rand.Text(), loopback, o.Port, 2*o.Workers*coresEach(o), cmp.Or(os.Getenv("SPARK_DRIVER_MEMORY"), "2g"), executorMemory(), deepStack)
	for name, text := range map[string]string{"spark-defaults.conf": settings, "log4j2.properties": logging} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	// The user's own settings for Spark describe some other cluster.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SPARK_") })
	return append(env, "SPARK_HOME="+o.Spark.Home, "JAVA_HOME="+o.Spark.JavaHome, "SPARK_CONF_DIR="+folder,
		"SPARK_LOCAL_DIRS="+folder, "SPARK_LOCAL_IP="+loopback, "SPARK_LOCAL_HOSTNAME="+loopback,
		"SPARK_LAUNCHER_OPTS="+quickStart), nil
}

// logging keeps to errors, and to the lines that say a process is ready.
const logging = `rootLogger.level = error
rootLogger.appenderRef.out.ref = out
appender.out.type = Console
appender.out.name = out
appender.out.layout.type = PatternLayout
appender.out.layout.pattern = %p %c{1}: %m%n%ex{3}
logger.master.name = org.apache.spark.deploy.master.Master
logger.master.level = info
logger.server.name = org.apache.spark.sql.connect.service.SparkConnectServer
logger.server.level = info
logger.ports.name = org.apache.spark.util.Utils
logger.ports.level = info
logger.executors.name = org.apache.spark.scheduler.cluster
logger.executors.level = info
`
