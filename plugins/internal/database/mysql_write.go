package database

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	driver "github.com/go-sql-driver/mysql"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func (m *mysqlConn) begin(ctx context.Context, t Target) error {
	err := m.exec(ctx, "SET sql_mode = 'STRICT_ALL_TABLES,NO_ZERO_DATE,NO_ZERO_IN_DATE,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', sql_notes = 1")
	if err != nil {
		return err
	}
	got, err := m.texts(ctx, "SELECT GET_LOCK(CONCAT('weft ', HEX(CRC32(LOWER(?)))), 604800)", t.Table)
	if err == nil && got[0][0] != "1" {
		err = errors.New("another sink is still writing the table")
	}
	return err
}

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
	rows, err := m.texts(ctx, `SELECT column_name, data_type, column_type, character_maximum_length, COALESCE(numeric_scale, datetime_precision)
		FROM information_schema.columns WHERE `+isTarget+" ORDER BY ordinal_position", t.Schema, t.Table)
	columns := make([]column, len(rows))
	for i, row := range rows {
		if slices.ContainsFunc(checks, func(check []string) bool { return check[0] == "json_valid("+mysql.quote(row[0])+")" }) {
			row[1] = "json"
		}
		columns[i] = mysqlColumn(row[1], row[2], row[3], row[4])
		if columns[i].name = row[0]; row[1] == "json" && !m.isMariaDB {
			columns[i].limits = []limit{shortNumbers}
		}
	}
	return columns, err
}

func (m *mysqlConn) uniqueKeys(ctx context.Context, t Target) ([][]keyPart, error) {
	// An index on the first few characters of a column does not count as one on the column.
	rows, err := m.texts(ctx, "SELECT index_name, IF(sub_part IS NULL, column_name, ''), '' FROM information_schema.statistics WHERE "+
		isTarget+" AND non_unique = 0 ORDER BY index_name, seq_in_index", t.Schema, t.Table)
	return groupKeys(rows), err
}

func (m *mysqlConn) create(ctx context.Context, l *Load) (Target, error) {
	schema := l.Rows.Schema()
	scales := make([]int, len(schema))
	err := eachDecimal(l.Rows, func(i int, v table.Value) { scales[i] = max(scales[i], v.Decimal().Scale()) })
	if err != nil {
		return l.Target, err
	}
	// These compare text exactly, as weft does.
	collation := "utf8mb4_0900_bin"
	if m.isMariaDB {
		collation = "utf8mb4_nopad_bin"
	}
	m.draft, m.final = Target{l.Schema, "weft_draft_" + strings.ToLower(rand.Text())}, l.Target
	return m.draft, m.exec(ctx, mysql.createTable(m.draft, l, func(i int) string {
		switch typ, isKey := schema[i].Type, slices.Contains(l.Keys, i); {
		case typ == table.Decimal && schema[i].Precision > 0:
			return fmt.Sprintf("DECIMAL(%d, %d)", schema[i].Precision, schema[i].Scale)
		case typ == table.Decimal:
			scales[i] = max(scales[i], int(schema[i].Scale))
			return fmt.Sprintf("DECIMAL(%d, %d)", min(table.MaxDigits+scales[i], 65), min(scales[i], 30))
		case isKey && (typ == table.Text || typ == table.Null):
			return fmt.Sprintf("VARCHAR(%d)", min(255, 750/len(l.Keys))) // a key has at most 3,072 bytes
		case isKey && typ == table.Bytes:
			return "VARBINARY(255)"
		case typ.IsList():
			return "JSON"
		default:
			return [...]string{
				table.Null: "LONGTEXT", table.Bool: "BOOLEAN", table.Int: "BIGINT", table.Float: "DOUBLE", table.Text: "LONGTEXT",
				table.Date: "DATE", table.Datetime: "DATETIME(6)", table.Timestamp: "DATETIME(6)", table.Bytes: "LONGBLOB", table.JSON: "JSON",
			}[typ]
		}
	})+" ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE "+collation)
}

func (m *mysqlConn) stage(ctx context.Context, t Target, columns []string, key []keyPart) error {
	// The outer join lets every column be null, which leaves it to the target to number a row or to refuse it.
	return m.exec(ctx, fmt.Sprintf("CREATE TEMPORARY TABLE %s (UNIQUE (%s)) ENGINE = InnoDB SELECT %s FROM (SELECT 1) AS one LEFT JOIN %s AS t ON FALSE LIMIT 0",
		stagingTable, mysql.keyList(key), mysql.list("t.", columns), mysql.name(t)))
}

func (m *mysqlConn) insert(ctx context.Context, t Target, columns []column, rows Rows) error {
	return inserter{
		conn: m.conn, columns: columns, most: 1000,
		start:  fmt.Sprintf("INSERT INTO %s (%s)", mysql.name(t), mysql.list("", names(columns))),
		encode: func(_ int, v table.Value) (any, error) { return driverValue(v), nil },
		isRowError: func(err error) bool {
			const lockTimeout, deadlock = 1205, 1213
			said, ok := errors.AsType[*driver.MySQLError](err)
			return ok && said.Number != lockTimeout && said.Number != deadlock
		},
		after: func() error {
			warning, err := m.changedValue(ctx)
			if warning != "" {
				return errors.New(warning + " of these")
			}
			return err
		},
	}.run(ctx, rows)
}

func (m *mysqlConn) commit(ctx context.Context) error {
	err := m.exec(ctx, "COMMIT")
	if err == nil && m.draft.Table != "" {
		err = m.exec(ctx, "RENAME TABLE "+mysql.name(m.draft)+" TO "+mysql.name(m.final))
	}
	m.committed = err == nil
	return err
}
