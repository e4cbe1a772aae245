package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cluster"
	"github.com/wherefore-kernel/wherefore/internal/localspark"
)

func clusterCommand() *cobra.Command {
	options := localspark.Options{Shared: true}
	up := &cobra.Command{
		Use:   "up",
		Short: "Run a Spark master, workers and a Connect server on this machine until interrupted",
		Long: "Run a Spark master, workers and a Connect server on loopback, and print the sc:// URL once it answers.\n" +
			"Spark is found through SPARK_HOME or an installed pyspark. The cluster asks for a token, which your own\n" +
			"sessions find in a file that only you can read. It is random, unless SPARK_CONNECT_AUTHENTICATE_TOKEN is set.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			if options.Spark, err = localspark.Find(); err != nil {
				return err
			}
			options.Token = os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN")
			running, err := localspark.Start(ctx, options)
			if err != nil {
				return err
			}
			defer running.Stop()
			db, err := cluster.Connect(ctx, running.URL)
			if err != nil {
				return err
			}
			if err := db.Close(); err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "Spark is running. See its jobs at %s, with any name and the password in %s\n"+
				"Set WHEREFORE_REMOTE to this URL, and stop with Ctrl-C.\n", running.UI, running.TokenFile)
			fmt.Println(running.URL)
			return running.Wait(ctx)
		},
	}
	up.Flags().IntVar(&options.Workers, "workers", 2, "run `N` worker processes")
	up.Flags().IntVar(&options.Port, "port", 15002, "serve Spark Connect on port `P`; 0 takes any that is free")
	cmd := &cobra.Command{Use: "cluster", Short: "Run a Spark cluster on this machine", Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error { return cmd.Help() }
	cmd.AddCommand(up)
	return cmd
}
