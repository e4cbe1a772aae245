package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wherefore-kernel/wherefore/cmd/wherefore/internal/sqlaudit"
	"github.com/wherefore-kernel/wherefore/engine"
)

// The exit statuses of audit, other than 0.
const (
	auditFound  exitStatus = 1
	auditFailed exitStatus = 2
)

func auditCommand() *cobra.Command {
	var tables []string
	var format string
	cmd := &cobra.Command{
		Use:   "audit FILE.sql...",
		Short: "Run the queries in SQL files, and report the traps that they fall into on the data",
		Long: "Run the queries in SQL files, and print each finding as file:line:column: kind: message. No table or file is written.\n" +
			"The exit status is 1 if there are findings, and 2 if there are errors; the other queries are audited all the same.\n\n" +
			"To accept a finding that is meant, name its kind in a comment on its line, or on a line of its own above. A reason may follow:\n\n" +
			"  JOIN payments p ON p.order_id = o.id  " + sqlaudit.AcceptComment + " fan-out, near-miss-key (one row for each payment)",
		Example: "  wherefore audit reports/*.sql --table orders=data/orders.csv --table payments='data/payments/*.parquet'",
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return errors.New("name a file of SQL")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			if format != "text" && format != "json" {
				return fmt.Errorf("--format is %q; it must be text or json", format)
			}
			paths, err := tablePaths(tables)
			if err != nil {
				return err
			}
			db, err := engine.Open()
			if err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
			defer stop()
			report := sqlaudit.Run(ctx, db, files, paths)
			if err := errors.Join(ctx.Err(), db.Close()); err != nil {
				return err
			}
			write := report.WriteFindings
			if format == "json" {
				write = report.WriteJSON
			}
			if err := write(cmd.OutOrStdout()); err != nil {
				return err
			}
			switch report.WriteRemarks(cmd.ErrOrStderr()); {
			case len(report.Errors) > 0:
				return auditFailed
			case len(report.Findings) > 0:
				return auditFound
			default:
				return nil
			}
		},
	}
	cmd.Flags().StringArrayVar(&tables, "table", nil, "let the queries read a file, a folder or a glob as a table: `NAME=PATH`; repeat it for each table")
	cmd.Flags().StringVar(&format, "format", "text", "print `text` or json")
	return cmd
}

func tablePaths(flags []string) (map[string]string, error) {
	paths, taken := map[string]string{}, map[string]bool{}
	for _, flag := range flags {
		name, path, _ := strings.Cut(flag, "=")
		switch {
		case name == "" || path == "":
			return nil, fmt.Errorf("--table %s needs a name and a path, as in --table orders=data/orders.csv", flag)
		case taken[strings.ToLower(name)]:
			return nil, fmt.Errorf("--table names %s twice; a folder or a glob makes one table of several files", name)
		}
		paths[name], taken[strings.ToLower(name)] = path, true
	}
	return paths, nil
}
