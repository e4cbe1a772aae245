package main

import (
	"context"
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
	var tables, databases, selected []string
	var format, manifest string
	cmd := &cobra.Command{
		Use:   "audit {FILE.sql... | --dbt MANIFEST}",
		Short: "Run the queries in SQL files or the models of a dbt project, and report the traps that they fall into on the data",
		Long: "Run the queries in SQL files or the models of a dbt project, and print each finding as file:line:column: kind: message.\nNo table or file is written.\n" +
			"The exit status is 1 if there are findings, and 2 if there are errors; the other queries are audited all the same.\n\n" +
			"To accept a finding that is meant, name its kind in a comment on its line, or on a line of its own above. A reason may follow:\n\n" +
			"  JOIN payments p ON p.order_id = o.id  " + sqlaudit.AcceptComment + " fan-out, near-miss-key (one row for each payment)",
		Example: "  wherefore audit reports/*.sql --table orders=data/orders.csv --table payments='data/payments/*.parquet'\n" +
			"  wherefore audit --dbt target/manifest.json --attach shop=shop.duckdb",
		Args: func(_ *cobra.Command, files []string) error {
			switch {
			case manifest == "" && len(files) == 0:
				return errors.New("name a file of SQL, or a dbt project's manifest with --dbt")
			case manifest != "" && len(files) > 0:
				return errors.New("--dbt takes no files of SQL; choose models with --select, once for each")
			case manifest == "" && len(selected) > 0:
				return errors.New("--select chooses the models of a dbt project, so it needs --dbt")
			default:
				return nil
			}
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
			var report *sqlaudit.Report
			if err = attach(ctx, db, databases); err == nil && manifest != "" {
				report = sqlaudit.RunProject(ctx, db, manifest, selected, paths)
			} else if err == nil {
				report = sqlaudit.Run(ctx, db, files, paths)
			}
			if err := errors.Join(err, ctx.Err(), db.Close()); err != nil {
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
	cmd.Flags().StringArrayVar(&databases, "attach", nil, "let the queries read a DuckDB or SQLite file, or PostgreSQL: `NAME=TARGET`; repeat it for each database")
	cmd.Flags().StringVar(&manifest, "dbt", "", "audit the models of the project whose `MANIFEST` dbt compile wrote; --table then stands for a source")
	cmd.Flags().StringArrayVar(&selected, "select", nil, "audit only what bears on this `MODEL`, in it or upstream; repeat it for each model")
	cmd.Flags().StringVar(&format, "format", "text", "print `text` or json")
	return cmd
}

// attach repeats no flag in an error, since a target may have a password.
func attach(ctx context.Context, db *engine.Session, flags []string) error {
	taken := map[string]bool{}
	for _, flag := range flags {
		name, target, _ := strings.Cut(flag, "=")
		switch {
		case name == "" || target == "" || strings.ContainsAny(name, ":/@") || strings.EqualFold(name, "password"):
			return errors.New("--attach needs a name and a database, as in --attach shop=shop.duckdb")
		case taken[strings.ToLower(name)]:
			return fmt.Errorf("--attach names %s twice", name)
		}
		taken[strings.ToLower(name)] = true
		if err := db.Attach(ctx, name, target); err != nil {
			return err
		}
	}
	return nil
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
