package postgres

// This file reads what a user gives for a server. It may have a password anywhere, so no error repeats any of it.

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
)

var (
	scheme   = regexp.MustCompile(`(?i)^\s*postgres(ql)?(\+\w+)?://`) // SQLAlchemy puts its driver after a plus
	stray    = regexp.MustCompile(`(?i)(password|pwd)\s*=`)
	settings = regexp.MustCompile(`^\s*(host|hostaddr|port|dbname|database|user|password|passfile|service|ssl\w+|options|connect_timeout|application_name)\s*=`)
)

// IsTarget reports whether some text is a URL or a list of settings for PostgreSQL.
func IsTarget(target string) bool { return scheme.MatchString(target) || settings.MatchString(target) }

var errTarget = errors.New("the PostgreSQL target cannot be read, or names a file that cannot; write it as postgres://user@host:5432/database, " +
	"with %-escapes for any of @ / ? # % in a password, or as host=... dbname=... with 'quotes' around a value that is empty or has spaces")

// New returns the server of a target. What that leaves out comes from the environment and the password file, as it does for psql.
func New(target string) (*Server, error) {
	target = strings.TrimSpace(target)
	isURL := scheme.MatchString(target)
	if isURL {
		target = "postgres://" + target[len(scheme.FindString(target)):]
	}
	config, err := pgx.ParseConfig(target)
	// After a bare @ or / in a password, the rest of that would be taken for the host or the database.
	if address, _, _ := strings.Cut(target, "?"); err != nil || isURL && strings.Contains(address, "@") &&
		(strings.Count(address, "@") > 1 || strings.Contains(address[len("postgres://"):strings.Index(address, "@")], "/")) {
		return nil, errTarget
	}
	// After an empty setting or the wrong separator, the password would be taken for the value of another, which errors repeat.
	if stray.MatchString(fmt.Sprint(config.Host, config.User, config.Database, config.RuntimeParams)) {
		return nil, errTarget
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, 20*time.Second)
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "wherefore")
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DefaultQueryExecMode = pgx.QueryExecModeExec // it prepares nothing, which a pooler could lose
	config.BuildContextWatcherHandler = func(conn *pgconn.PgConn) ctxwatch.Handler {
		return &pgconn.CancelRequestContextWatcherHandler{Conn: conn, DeadlineDelay: time.Second}
	}
	return &Server{config: config}, nil
}

// hidden returns an error with the text of another, short of the password. It does not wrap that one, which may hold the settings.
func (s *Server) hidden(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if fault, ok := errors.AsType[*pgconn.PgError](err); ok {
		text = "PostgreSQL says: " + fault.Message
	}
	if s.config.Password != "" {
		text = strings.ReplaceAll(text, s.config.Password, "***")
	}
	return errors.New(text)
}
