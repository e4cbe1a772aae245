// Package localspark runs a standalone Spark cluster on this machine: a master, workers and a Connect server, each a process
// that listens on loopback and asks for a secret. Read localspark.go first.
package localspark

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxWorkers bounds a cluster. Each worker is two Java processes, so more would only exhaust the machine.
const maxWorkers = 32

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
	Token   string // what clients must show; empty for a random one
	Shared  bool   // this user's other processes can use the cluster, and see its web pages
}

// Cluster is a running cluster.
type Cluster struct {
	URL       string // of the Connect server, without the token
	UI        string // of a shared cluster's web pages and REST interface, whose password is the token
	TokenFile string // of a shared cluster

	token   string
	pageKey []byte
	pages   http.Server
	family  *family
	stop    func()
	server  *process
	failed  chan error
}

// Start returns once the Connect server listens and every worker has an executor. The cluster outlives ctx.
func Start(ctx context.Context, o Options) (*Cluster, error) {
	if o.Workers < 1 || o.Workers > maxWorkers {
		return nil, fmt.Errorf("a cluster has 1 to %d workers, not %d", maxWorkers, o.Workers)
	}
	if err := checkPort(o.Port); err != nil {
		return nil, err
	}
	f, err := newFamily(o.Workers + 2)
	if err != nil {
		return nil, fmt.Errorf("starting Spark: %w", err)
	}
	c := &Cluster{token: cmp.Or(o.Token, rand.Text()), pageKey: []byte(rand.Text() + rand.Text()), family: f, failed: make(chan error, 1)}
	c.stop = sync.OnceFunc(func() {
		_ = c.pages.Close() // its listener is gone either way
		f.stop()
	})
	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("the cluster did not start within %v", startLimit))
	defer cancel()
	if err := c.launch(ctx, o); err != nil {
		c.Stop()
		return nil, err
	}
	go c.supervise(o.Workers)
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

// URLWithToken is the URL that a client needs, unless the cluster is shared.
func (c *Cluster) URLWithToken() string { return c.URL + "/;token=" + url.PathEscape(c.token) }

// Stop ends every process of the cluster and removes its files. It can be called again.
func (c *Cluster) Stop() { c.stop() }

// Wait blocks until ctx ends, or with an error until the cluster does.
func (c *Cluster) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case err := <-c.failed:
		return err
	}
}

// supervise stops a cluster that has lost its Connect server or its last worker, where queries would wait for ever.
func (c *Cluster) supervise(workers int) {
	for {
		p := <-c.family.ended
		if strings.HasPrefix(p.name, "worker") {
			workers--
		}
		if p == c.server || workers == 0 {
			c.failed <- fmt.Errorf("the cluster has stopped, since its %s ended:\n%s", p.name, p.lastWords())
			c.Stop()
			return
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
	env, err := configure(c.family.folder, o, c.pageKey)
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
	env = append(env, "SPARK_CONNECT_AUTHENTICATE_TOKEN="+c.token)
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
	port, err := c.await(ctx, c.server, serverPort, 1)
	if err != nil {
		return err
	}
	c.URL = "sc://" + net.JoinHostPort(loopback, port)
	if _, err := c.await(ctx, c.server, executor, o.Workers); err != nil || !o.Shared {
		return err
	}
	ui, err := c.await(ctx, c.server, uiPort, 1)
	if err != nil {
		return err
	}
	if err := c.servePages(ui); err != nil {
		return err
	}
	return c.share(port)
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
			return "", fmt.Errorf("the cluster's %s did not start; Spark needs Java 17 or 21. It said:\n%s", ended.name, ended.lastWords())
		case <-time.After(100 * time.Millisecond):
		}
	}
}
