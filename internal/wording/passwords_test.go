package wording

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutPasswords(t *testing.T) {
	for text, want := range map[string]string{
		`db.Attach(ctx, "a", "postgres://me:s3c@r/t@host:5432/db")`: `db.Attach(ctx, "a", "postgres://me:*******@host:5432/db")`,
		`"postgres://host/db?password=abc"`:                         `"postgres://host/db?password=***"`,
		`"host=h password = 'a b' user=me"`:                         `"host=h password = '***' user=me"`,
		"`password=abc host=h`":                                     "`password=*** host=h`",
		`os.Setenv("PGPASSWORD", "abc")`:                            `os.Setenv("PGPASSWORD", "***")`,
		`f("postgres://me@host:5432/db", "a@b")`:                    `f("postgres://me@host:5432/db", "a@b")`,
		`users.Where("password = 'x'")`:                             `users.Where("password = 'x'")`,
	} {
		assert.Equal(t, want, WithoutPasswords(text))
	}
}
