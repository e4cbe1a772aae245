package localspark

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const pageFilter = "org.apache.spark.ui.JWSFilter"

// settings is the part of spark-defaults.conf that is the same for every cluster.
const settings = `spark.authenticate true
spark.master.rest.enabled false
spark.driver.host ` + loopback + `
spark.driver.bindAddress ` + loopback + `
spark.connect.grpc.binding.address ` + loopback + `
spark.ui.port 0
spark.ui.filters ` + pageFilter + `
spark.ui.killEnabled false
spark.ui.showConsoleProgress false
spark.sql.ui.retainedExecutions 50
spark.sql.catalogImplementation in-memory
spark.locality.wait 0
# Spark's own pace of two seconds is too slow for a progress bar.
spark.connect.progress.reportInterval 500ms
# A deep plan needs a deep stack.
spark.driver.extraJavaOptions -Xss16m
spark.executor.extraJavaOptions -Xss16m
# A task deep in nested joins does not see that it is cancelled. Its executor is then replaced.
spark.task.reaper.enabled true
spark.task.reaper.pollingInterval 1s
spark.task.reaper.killTimeout 8s
spark.deploy.maxExecutorRetries -1
`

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

func coresEach(o Options) int { return max(1, runtime.GOMAXPROCS(0)/o.Workers) }

func executorMemory() string { return cmp.Or(os.Getenv("SPARK_EXECUTOR_MEMORY"), "2g") }

// configure writes the cluster's settings where only this user can read them, and returns the processes' environment.
func configure(folder string, o Options, pageKey []byte) ([]string, error) {
	all := settings
	for key, value := range map[string]any{
		"spark.authenticate.secret":                rand.Text(),
		"spark." + pageFilter + ".param.secretKey": base64URL(pageKey),
		"spark.ui.enabled":                         o.Shared,
		"spark.connect.grpc.binding.port":          o.Port,
		"spark.sql.shuffle.partitions":             2 * o.Workers * coresEach(o),
		"spark.driver.memory":                      cmp.Or(os.Getenv("SPARK_DRIVER_MEMORY"), "2g"),
		"spark.executor.memory":                    executorMemory(),
	} {
		all += fmt.Sprintln(key, value)
	}
	for name, text := range map[string]string{"spark-defaults.conf": all, "log4j2.properties": logging} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	// The user's own settings for Spark describe some other cluster.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SPARK_") })
	env = append(env, "LC_ALL=C.UTF-8") // in another locale Java cannot open every file name
	return append(env, "SPARK_HOME="+o.Spark.Home, "JAVA_HOME="+o.Spark.JavaHome, "SPARK_CONF_DIR="+folder,
		"SPARK_LOCAL_DIRS="+folder, "SPARK_LOCAL_IP="+loopback, "SPARK_LOCAL_HOSTNAME="+loopback,
		"SPARK_LAUNCHER_OPTS="+quickStart,
		// A Java that is killed leaves its temporary files, so they go where they will be removed.
		"JAVA_TOOL_OPTIONS="+os.Getenv("JAVA_TOOL_OPTIONS")+` -XX:+PerfDisableSharedMem "-Djava.io.tmpdir=`+folder+`"`), nil
}
