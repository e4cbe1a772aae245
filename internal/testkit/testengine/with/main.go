// Command with runs a command, such as go test, beside one Spark cluster that all its tests share.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/exec"

	"github.com/wherefore-kernel/wherefore/internal/localspark"
	"github.com/wherefore-kernel/wherefore/internal/testkit/testengine"
)

var brief = flag.Bool("brief", true, "tune the cluster for tiny queries, and not as users get it")

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: with [-brief=false] COMMAND [ARGUMENT...]")
	}
	if err := run(exec.Command(flag.Arg(0), flag.Args()[1:]...)); err != nil {
		log.Fatal(err)
	}
}

func run(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if *brief {
		testengine.Brief()
	}
	if os.Getenv(testengine.URLVariable) != "" {
		return cmd.Run()
	}
	installed, err := testengine.FindSpark()
	if err != nil {
		return err
	}
	running, err := localspark.Start(context.Background(), localspark.Options{Spark: installed, Workers: 2, Shared: true})
	if err != nil {
		return err
	}
	defer running.Stop()
	cmd.Env = append(os.Environ(), testengine.URLVariable+"="+running.URL, testengine.UIVariable+"="+running.UI)
	return cmd.Run()
}
