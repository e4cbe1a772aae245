package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/regression"
)

func checkCommand() *cobra.Command {
	var options regression.Options
	cmd := &cobra.Command{
		Use:   "check NOTEBOOK|FOLDER...",
		Short: "Run notebooks, and fail if an output differs from the saved one",
		Long: "Run each notebook in its own folder under nbconvert, and print a diff of each output that differs from the saved one.\n" +
			"A cell tagged ignore-output is run but not compared. A cell that is meant to fail needs the tag raises-exception.",
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a notebook, or a folder of them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			if options.Timeout < 0 {
				return errors.New("--timeout is negative; 0 sets no limit")
			}
			return regression.Check(cmd.Context(), cmd.OutOrStdout(), paths, options)
		},
	}
	cmd.Flags().BoolVar(&options.Save, "save", false, "save the new outputs instead of comparing them")
	cmd.Flags().BoolVar(&options.Text, "text", false, "compare only plain text, and not HTML or pictures")
	cmd.Flags().StringVar(&options.HTML, "html", "", "also write each notebook, with its new outputs, as HTML in `DIR`")
	cmd.Flags().DurationVar(&options.Timeout, "timeout", 10*time.Minute, "fail a cell that takes longer; 0 sets no limit")
	return cmd
}
