// Command wherefore is a Jupyter kernel for Go that debugs queries over nested data. It holds flags and wiring only, with
// a file for each group of commands. Read main.go first.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/doctor"
	"github.com/wherefore-kernel/wherefore/kernel"
)

func main() {
	os.Exit(int(execute(rootCommand())))
}

// exitStatus is the error of a command that has said all there is to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func execute(root *cobra.Command) exitStatus {
	cmd, err := root.ExecuteC()
	if status, said := errors.AsType[exitStatus](err); said || err == nil {
		return status
	}
	root.PrintErrln("wherefore:", err)
	if cmd.Name() == "audit" {
		return auditFailed
	}
	return 1
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "wherefore",
		Short: "A Jupyter kernel for Go that debugs queries over nested data",
		Example: "  wherefore install   # register the kernel\n" +
			"  wherefore doctor    # see whether anything is missing\n" +
			"  jupyter lab         # and choose \"Go (Wherefore)\"",
		Version:           version(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	root.SetVersionTemplate("{{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(installCommand(), uninstallCommand(), buildCommand(), doctorCommand(), checkCommand(), auditCommand(), kernelCommand(), clusterCommand(), versionCommand())
	return root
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

func doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say what is missing for Jupyter or Spark, and how to get it",
		Long: "Say what is missing for Jupyter or Spark, and how to get it. Nothing is changed.\n" +
			"The exit status is 1 if notebooks cannot run; what is optional does not count.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return doctor.Examine(cmd.Context(), cmd.OutOrStdout()) },
	}
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run:   func(cmd *cobra.Command, _ []string) { fmt.Fprintln(cmd.OutOrStdout(), version()) },
	}
}

func version() string {
	return fmt.Sprintf("wherefore %s %s %s/%s", stamp(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// builtFrom is the stamp of the binary whose `build` made this one. The linker sets it.
var builtFrom string

// stamp gives the tag or commit that Go stamped into the binary.
func stamp() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return cmp.Or(builtFrom, build.Main.Version, "(devel)")
	}
	return "(devel)"
}
