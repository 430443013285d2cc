package database

import (
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// isTarget is a condition on a view of information_schema. It takes the schema and the table.
const isTarget = "table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?"

func (m *mysqlConn) describe(ctx context.Context, t Target) ([]column, error) {
	engines, err := m.texts(ctx, `SELECT COALESCE(t.engine, 'a view'), e.transactions FROM information_schema.tables t
		LEFT JOIN information_schema.engines e ON e.engine = t.engine WHERE `+isTarget, t.Schema, t.Table)
	if err != nil || len(engines) == 0 {
		return nil, err
	}
	if engines[0][1] != "YES" {
		return nil, sdk.Failf("sql", "%q is %s, so a failed write might not be undone; write to an InnoDB table", t, engines[0][0])
	}
	var checks [][]string
	if m.isMariaDB { // its JSON is a text with a check
		checks, err = m.texts(ctx, "SELECT check_clause FROM information_schema.check_constraints WHERE "+
			strings.Replace(isTarget, "table_schema", "constraint_schema", 1), t.Schema, t.Table)
		if err != nil {
			return nil, err
		}
	}
	rows, err := m.texts(ctx, `SELECT column_name, data_type, column_type, character_maximum_length, COALESCE(numeric_scale, datetime_precision),
		numeric_precision, collation_name, is_nullable
		FROM information_schema.columns WHERE `+isTarget+" ORDER BY ordinal_position", t.Schema, t.Table)
	columns := make([]column, len(rows))
	for i, row := range rows {
		if slices.ContainsFunc(checks, func(check []string) bool { return check[0] == "json_valid("+mysqlSyntax.quote(row[0])+")" }) {
			row[1] = "json"
		}
		columns[i] = mysqlColumn(row[1], row[2], row[3], row[4])
		columns[i].capacity = mysqlCapacity(row[1], row[2], row[3], row[4], row[5])
		columns[i].declared, columns[i].collation, columns[i].replacesNull = row[2], row[6], row[1] == "timestamp" && row[7] == "NO"
		columns[i].name = row[0]
		if row[1] == "json" && !m.isMariaDB {
			columns[i].limits = []limit{shortNumbers}
		}
	}
	if err == nil && slices.ContainsFunc(columns, func(c column) bool { return c.typ == table.Timestamp }) {
		err = m.fixOffset(ctx)
	}
	return columns, err
}

func (m *mysqlConn) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	// An index on the first few characters of a column does not count as one on the column.
	rows, err := m.texts(ctx, "SELECT index_name, IF(sub_part IS NULL, column_name, ''), '' FROM information_schema.statistics WHERE "+
		isTarget+" AND non_unique = 0 ORDER BY index_name, seq_in_index", t.Schema, t.Table)
	return groupKeys(rows), err
}

// collation compares text exactly, as weft does.
func (m *mysqlConn) collation() string {
	if m.isMariaDB {
		return "utf8mb4_nopad_bin"
	}
	return "utf8mb4_0900_bin"
}

// define runs a statement that defines columns. InnoDB refuses some 200 columns of text, since a row of short ones
// could pass its limit. Without that check it still refuses a row that does.
func (m *mysqlConn) define(ctx context.Context, statement string) error {
	const rowTooLarge = 1118
	err := m.exec(ctx, statement)
	if !isMySQLError(err, rowTooLarge) {
		return err
	}
	if denied := m.exec(ctx, "SET innodb_strict_mode = OFF"); denied != nil {
		return fmt.Errorf("the table is too wide for innodb_strict_mode, and weft may not turn that off; grant SESSION_VARIABLES_ADMIN, or write fewer columns: %w", err)
	}
	return m.exec(ctx, statement)
}

func (m *mysqlConn) create(ctx context.Context, t Target, definitions string) (Target, error) {
	const needsKey = 3750
	m.draft, m.final = Target{t.Schema, "weft_draft_" + strings.ToLower(rand.Text())}, t
	create := func(more string) error {
		return m.define(ctx, fmt.Sprintf("CREATE TABLE %s (%s%s) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE %s", mysqlSyntax.name(m.draft), definitions, more, m.collation()))
	}
	err := create("")
	if isMySQLError(err, needsKey) {
		err = create(", " + rowNumber + " INVISIBLE")
	}
	return m.draft, err
}

// rowNumber is a primary key for a table that has none, which sql_require_primary_key asks for.
const rowNumber = "weft_row_number BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY"

func (m *mysqlConn) addColumn(ctx context.Context, t Target, definition string) error {
	if strings.HasSuffix(definition, "LONGTEXT") {
		definition += " CHARACTER SET utf8mb4 COLLATE " + m.collation()
	}
	return m.define(ctx, "ALTER TABLE "+mysqlSyntax.name(t)+" ADD COLUMN "+definition)
}

var currentTime = regexp.MustCompile(`(?i)( DEFAULT| ON UPDATE) current_timestamp(\(\d?\))?`)

// widen repeats the rest of the column's definition, as MODIFY would drop it.
func (m *mysqlConn) widen(ctx context.Context, t Target, c column, to capacity) error {
	shown, err := m.texts(ctx, "SHOW CREATE TABLE "+mysqlSyntax.name(t))
	if err != nil {
		return err
	}
	_, rest, found := strings.Cut(shown[0][1], "\n  "+mysqlSyntax.quote(c.name)+" "+c.declared)
	if !found {
		return fmt.Errorf("cannot find the definition of the column %q, which needs widening", c.name)
	}
	rest, _, _ = strings.Cut(rest, "\n")
	rest, comment, hasComment := strings.Cut(strings.TrimSuffix(rest, ","), " COMMENT '")
	if to.typ.IsTime() {
		rest = currentTime.ReplaceAllString(rest, "$1 CURRENT_TIMESTAMP(6)")
	}
	return m.define(ctx, fmt.Sprintf("ALTER TABLE %s MODIFY %s %s%s%s", mysqlSyntax.name(t), mysqlSyntax.quote(c.name), mysqlType(c.capacity, to), rest, when(hasComment, " COMMENT '"+comment)))
}
