package database

import (
	"context"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// dialect is one kind of database. To add one, implement this and give it a line in dialects.
type dialect interface {
	// locate reads a url of its scheme.
	locate(a *Address, info sdk.Info) error
	syntax() *syntax
	// placeholder stands for the nth value of a statement, from 1.
	placeholder(n int, v table.Value) string
	// noElements returns what stands for an empty list, which follows a text that ends in "IN (".
	noElements(before string) string
	// commitsAtOnce reports whether a statement of these words would end the transaction that it is in.
	commitsAtOnce(s *Statement) bool
	// dataset names a table, given with any of the names that it lies within, for lineage.
	dataset(a Address, names []string) (namespace, name string)
	// code returns the failure code of a driver's error.
	code(error) string

	read(ctx context.Context, a Address, s *Statement, out *result) error
	// connect gives do a session, and closes it. A database that is a file is made if create is set.
	connect(ctx context.Context, a Address, create bool, do func(session) error) error
}

var dialects = map[string]dialect{"postgres": postgres{}, "postgresql": postgres{}, "mysql": mysql{}, "mariadb": mysql{}, "sqlite": sqlite{}}

// session is a connection that changes a database in one transaction. Its end undoes whatever is not committed.
type session interface {
	// begin starts the transaction, once no other sink is writing the table, if one is named.
	begin(context.Context, Target) error
	exec(ctx context.Context, statement string) error
	// run returns how many rows a user's statement changed.
	run(context.Context, *Statement) (int64, error)
	// finds reports whether a query, which goes on from "SELECT 1 FROM", has a row.
	finds(ctx context.Context, from string) (bool, error)
	commit(context.Context) error

	definer
	filler
}

// definer knows and changes what tables are like.
type definer interface {
	// describe returns no columns if the table is missing.
	describe(context.Context, Target) ([]column, error)
	uniqueKeys(context.Context, Target) ([][]keyPart, error)
	// typeFor declares a new column. keys is the size of the primary key, if the column is part of it.
	typeFor(field table.Field, values extent, keys int) string
	// create makes a table, and returns the name that it has until the commit.
	create(_ context.Context, _ Target, definitions string) (Target, error)
	addColumn(_ context.Context, _ Target, definition string) error
	widen(_ context.Context, _ Target, c column, to capacity) error
}

// filler puts rows in tables.
type filler interface {
	// insert adds rows, whose columns go to these in order.
	insert(context.Context, Target, []column, Rows) error
	// needsStaging reports whether rows must reach these columns from a staging table, and not by insert.
	needsStaging(context.Context, Target, []column) (bool, error)
	// stage makes a temporary table with columns like these, which all take null. Its key, if it has one, is unique and
	// compares as the target's does.
	stage(_ context.Context, name string, like Target, _ []column, key []keyPart) error

	// insertFrom is a statement up to its SELECT.
	insertFrom(_ Target, columns []string) string
	// update is a statement that sets columns of the table t from the rows of a staging table s that match it.
	update(_ Target, staged, on string, columns, values []string) string
	// differs is a condition on two values of a column, in which null equals null, and text is compared exactly.
	differs(c column, a, b string) string
	// moment is the literal of a time that fits a column.
	moment(c column, v table.Value) string
}

// syntax is how a dialect's statements are spelt.
type syntax struct {
	quoteMark    string
	lineEnds     string // those that end a comment
	placeholders string // the signs that start one of the database's own
	longestName  int    // in bytes, if the database would cut a longer one short

	foldsNames                                       bool // a name without quotes is in small letters
	hashComments, spacedDashComments, nestedComments bool
	backslashes, backticks, brackets                 bool
	// dollarQuotes goes with E'…' strings, and with placeholders that are numbered and may stand for arrays.
	dollarQuotes bool
}

func (x *syntax) quote(name string) string {
	return x.quoteMark + strings.ReplaceAll(name, x.quoteMark, x.quoteMark+x.quoteMark) + x.quoteMark
}

// list quotes names, each after a prefix, and joins them with commas.
func (x *syntax) list(prefix string, names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = prefix + x.quote(name)
	}
	return strings.Join(quoted, ", ")
}

func (x *syntax) name(t Target) string {
	if t.Schema == "" {
		return x.quote(t.Table)
	}
	return x.quote(t.Schema) + "." + x.quote(t.Table)
}

func (x *syntax) keyList(key []keyPart) string {
	parts := make([]string, len(key))
	for i, part := range key {
		parts[i] = x.quote(part.name) + x.collated(part)
	}
	return strings.Join(parts, ", ")
}

func (x *syntax) collated(part keyPart) string {
	if part.collation == "" {
		return ""
	}
	return " COLLATE " + x.quote(part.collation)
}

func (x *syntax) assignments(prefix string, columns, values []string) string {
	parts := make([]string, len(columns))
	for i, name := range columns {
		parts[i] = prefix + x.quote(name) + " = " + values[i]
	}
	return strings.Join(parts, ", ")
}
