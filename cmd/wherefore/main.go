// Command wherefore is a Jupyter kernel for Go that debugs queries over nested data. It holds flags and wiring only. Read
// main.go first.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/kernel"
)

func main() {
	root := &cobra.Command{
		Use:               "wherefore",
		Short:             "A Jupyter kernel for Go that debugs queries over nested data",
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.AddCommand(installCommand(), kernelCommand(), clusterCommand())
	if err := root.Execute(); err != nil {
		fmt.Fprintln(os.Stderr, "wherefore:", err)
		os.Exit(1)
	}
}

func installCommand() *cobra.Command {
	var prefix string
	var sysPrefix bool
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register this binary with Jupyter as the kernel \"wherefore\"",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if cmd.Flags().Changed("prefix") && prefix == "" {
				return errors.New("--prefix is empty")
			}
			if sysPrefix {
				if prefix, err = kernel.SysPrefix(); err != nil {
					return err
				}
			}
			folder, err := kernel.Install(prefix)
			if err == nil {
				fmt.Println("Installed the kernelspec in", folder)
			}
			return err
		},
	}
	cmd.Flags().Bool("user", false, "for the current user (the default)")
	cmd.Flags().BoolVar(&sysPrefix, "sys-prefix", false, "in the active Python environment")
	cmd.Flags().StringVar(&prefix, "prefix", "", "under `DIR`/share/jupyter")
	cmd.MarkFlagsMutuallyExclusive("user", "sys-prefix", "prefix")
	return cmd
}

func kernelCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "kernel FILE",
		Short: "Serve a Jupyter connection file",
		// Some clients append arguments that are meant for Python's kernel.
		Args:               cobra.MinimumNArgs(1),
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE:               func(cmd *cobra.Command, args []string) error { return kernel.Serve(cmd.Context(), args[0]) },
	}
}
