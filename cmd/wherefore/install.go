package main

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/kernelspec"
	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/papermill"
)

func installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Register this binary with Jupyter as the kernel \"wherefore\"",
		Long:  "Register this binary with Jupyter as the kernel \"wherefore\". The binary is not copied, so install again after moving it.",
		Args:  cobra.NoArgs,
	}
	withPapermill := cmd.Flags().Bool("papermill", false, "also teach the papermill on PATH to write parameters as Go")
	return withPrefix(cmd, func(prefix string) error {
		if *withPapermill {
			file, err := papermill.Install(cmd.Context(), prefix)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "Installed papermill's translator as", file)
		}
		folder, err := kernelspec.Install(prefix)
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "Installed the kernelspec in", folder)
		}
		return err
	})
}

func uninstallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove what install wrote",
		Long:  "Remove the kernelspec, and papermill's translator, from where install put them. The binary and notebooks stay.",
		Args:  cobra.NoArgs,
	}
	return withPrefix(cmd, func(prefix string) error {
		file, err := papermill.Uninstall(cmd.Context(), prefix)
		if err != nil {
			return err
		}
		if file != "" {
			fmt.Fprintln(cmd.OutOrStdout(), "Removed", file)
		}
		folder, err := kernelspec.Uninstall(prefix)
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("there is no kernelspec in %s; give the --sys-prefix or --prefix that install was given", folder)
		}
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "Removed", folder)
		}
		return err
	})
}

// withPrefix gives a command the flags that choose an installation prefix, and has it call run with the choice. The
// user's own folders are the empty prefix.
func withPrefix(cmd *cobra.Command, run func(prefix string) error) *cobra.Command {
	cmd.Flags().Bool("user", false, "for the current user (the default)")
	sysPrefix := cmd.Flags().Bool("sys-prefix", false, "in the active Python environment")
	prefix := cmd.Flags().String("prefix", "", "under `DIR`/share/jupyter")
	cmd.MarkFlagsMutuallyExclusive("user", "sys-prefix", "prefix")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		if cmd.Flags().Changed("prefix") && *prefix == "" {
			return errors.New("--prefix is empty")
		}
		if *sysPrefix {
			if *prefix, err = kernelspec.SysPrefix(); err != nil {
				return err
			}
		}
		if err = run(*prefix); *prefix != "" && errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%w; --user needs no privileges", err)
		}
		return err
	}
	return cmd
}
