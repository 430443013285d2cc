// Package database reads and writes Postgres, MySQL and SQLite for the nodes sql-query and sql-write.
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

type dialect int

const (
	postgres dialect = iota
	mysql
	sqlite
)

func (d dialect) quote(name string) string {
	mark := `"`
	if d == mysql {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// list quotes names, each after a prefix, and joins them with commas.
func (d dialect) list(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + d.quote(name)
	}
	return strings.Join(quoted, ", ")
}

// Address says where a database is.
type Address struct {
	dialect     dialect
	server      *url.URL
	text        string // a server's URL as it was given
	file, shown string // a SQLite file's absolute path, and its path as it was given
}

// ParseAddress reads the setting url. Its errors quote none of it, as any part of a malformed one may be a password.
// For that reason they must not be given the setting's place either, which would show its line.
func ParseAddress(text string, info sdk.Info) (Address, error) {
	scheme, rest, _ := strings.Cut(text, ":")
	a := Address{text: text}
	switch scheme {
	case "sqlite":
		if rest == "" || strings.HasPrefix(rest, "//") || strings.ContainsAny(rest, "?\x00") {
			return a, errors.New(`url must be "sqlite:" and then only a path, such as "sqlite:data/shop.db" or "sqlite:/srv/shop.db"`)
		}
		return Address{dialect: sqlite, file: info.Path(rest), shown: rest}, nil
	case "postgres", "postgresql":
		a.dialect = postgres
	case "mysql", "mariadb":
		a.dialect = mysql
	default:
		return a, errors.New(`url must start with "postgres://", "mysql://" or "sqlite:"`)
	}
	rest, slashes := strings.CutPrefix(rest, "//")
	// An @ after the host means that a password was cut short, and its pieces would be taken for a host and a database.
	hostEnd := strings.IndexAny(rest, "/?")
	stray := strings.Contains(rest, "#") || strings.Count(rest, "@") > 1 || (hostEnd >= 0 && strings.Contains(rest[hostEnd:], "@"))
	var err error
	if a.server, err = url.Parse(text); err != nil || !slashes || stray {
		return a, errors.New("url is not of the form " + scheme + "://user:password@host:port/database; " +
			"within a part, write @ as %40, / as %2F, ? as %3F, # as %23, % as %25 and a space as %20")
	}
	if a.dialect == mysql {
		_, err = a.mysqlConfig()
	}
	return a, err
}

// IsFile reports whether the database is SQLite. There a reader keeps writers out, and a column has no certain type.
func (a Address) IsFile() bool { return a.dialect == sqlite }
