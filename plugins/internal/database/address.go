// Package database reads and writes Postgres, MySQL and SQLite for the nodes sql-query, sql-write and sql-exec.
// A value passes exactly, or not at all.
package database

import (
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
)

const connectTimeout = 30 * time.Second

// Address says where a database is.
type Address struct {
	dialect     dialect
	text        string // the url as it was given
	server      *url.URL
	dir         string // where the files that its options name start from
	file, shown string // a SQLite file's absolute path, and its path as it was given
}

// ParseAddress reads the setting url. Its errors quote none of it, as any part of a malformed one may be a password.
// For that reason they must not be given the setting's place either, which would show its line.
func ParseAddress(text string, info sdk.Info) (Address, error) {
	scheme, _, _ := strings.Cut(text, ":")
	a := Address{dialect: dialects[scheme], text: text, dir: info.Dir}
	if a.dialect == nil {
		return a, errors.New(`url must start with "postgres://", "mysql://" or "sqlite:"`)
	}
	err := a.dialect.locate(&a, info)
	return a, err
}

func (a *Address) parseServer() (err error) {
	scheme, rest, _ := strings.Cut(a.text, ":")
	rest, slashes := strings.CutPrefix(rest, "//")
	// An @ after the host means that a password was cut short, and its pieces would be taken for a host and a database.
	hostEnd := strings.IndexAny(rest, "/?")
	stray := strings.Contains(rest, "#") || strings.Count(rest, "@") > 1 || (hostEnd >= 0 && strings.Contains(rest[hostEnd:], "@"))
	if a.server, err = url.Parse(a.text); err != nil || !slashes || stray {
		return errors.New("url is not of the form " + scheme + "://user:password@host:port/database; " +
			"within a part, write @ as %40, / as %2F, ? as %3F, # as %23, % as %25 and a space as %20")
	}
	return nil
}

// IsFile reports whether the database is SQLite. There a reader keeps writers out, and a column has no certain type.
func (a Address) IsFile() bool { return a.file != "" }

// String names the database, and holds no secret.
func (a Address) String() string {
	if a.IsFile() {
		return a.shown
	}
	return strings.TrimPrefix(a.server.Path, "/")
}
