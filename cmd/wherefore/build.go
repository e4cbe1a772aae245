package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/custom"
	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/doctor"
	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/kernelspec"
)

func buildCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build --with MODULE[@VERSION][=FOLDER]...",
		Short: "Make and register a kernel whose cells can import more Go packages",
		Long: "Make a kernel with more Go packages compiled in, and register it as the kernel \"wherefore\". It needs Go and a C compiler.\n" +
			"Name all the modules each time; `wherefore install` goes back to the plain kernel.",
		Example: "  wherefore build --with gonum.org/v1/gonum/stat@v0.16.0 --with example.com/rates=../rates",
		Args: func(_ *cobra.Command, loose []string) error {
			if len(loose) > 0 {
				return fmt.Errorf("each module needs its own flag, as in --with %s", loose[0])
			}
			return nil
		},
	}
	with := cmd.Flags().StringArray("with", nil, "a module, or a package in one, with all packages below it: `MODULE[@VERSION][=FOLDER]`")
	return withPrefix(cmd, func(prefix string) (err error) {
		if len(*with) == 0 {
			return errors.New("name a module with --with")
		}
		modules := make([]custom.Module, len(*with))
		for i, text := range *with {
			if modules[i], err = custom.Parse(text); err != nil {
				return err
			}
		}
		folder, err := kernelspec.Folder(prefix)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
		defer stop()
		binary := filepath.Join(folder, "wherefore")
		if err := custom.Build(ctx, modules, binary, stamp(), cmd.OutOrStdout()); err != nil {
			if _, absent := os.Stat(filepath.Join(folder, "kernel.json")); absent != nil {
				_ = os.Remove(folder) // it goes only if it is empty
			}
			return err
		}
		if err := kernelspec.Register(folder, binary); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Installed the kernel in %s; shut it down and start it in open notebooks.\n", folder)
		if other := doctor.Hiding(ctx, folder); other != "" {
			fmt.Fprintf(cmd.OutOrStdout(), "The Jupyter on PATH prefers the kernel in %s; remove that, or build again with its --prefix.\n", other)
		}
		return nil
	})
}
