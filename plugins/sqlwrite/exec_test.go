package sqlwrite_test

import (
	"errors"
	"strings"

	"github.com/weft/weft/plugins/sqlexec"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

func statements(s server) {
	execute := func(statements any, refusal error) (string, error) {
		result, err := sdktest.Run(s.Context(), sqlexec.Type(), sdktest.Case{
			Settings: s.settings(with{"statements": statements}), Refuse: refusal,
			Info: sdk.Info{Params: table.Record{{Name: "name", Value: table.TextValue("'; --")}, {Name: "id", Value: table.IntValue(2)}}},
		})
		return sdktest.Format(result.Out()), err
	}
	_, err := execute("CREATE TABLE run (id integer PRIMARY KEY, name varchar(9))", nil)
	s.ok(err)
	receipt, err := execute([]string{"INSERT INTO run VALUES (1, ';'), (2, 'b'); -- ;\nUPDATE run SET name = :name WHERE id = :id;", "SELECT 1"}, nil)
	if !strings.HasPrefix(receipt, "rows:int, target:text\n3, ") {
		s.Error(receipt, err)
	}
	_, err = execute("DELETE FROM run; INSERT INTO run VALUES (1, 'a'), (1, 'b')", nil)
	s.fails(err, "sql: statement 2: ")
	_, err = execute("DELETE FROM run; COMMIT", nil)
	s.fails(err, "ends the transaction itself")
	if _, err = execute("DROP TABLE run", errors.New("a wire failed")); err == nil {
		s.Error("it ran without a permit")
	}
	switch s.kind {
	case "mysql":
		_, err = execute("TRUNCATE run; SELECT 1", nil)
		s.fails(err, "commits at this statement")
		_, err = execute("UPDATE run SET name = 'far too long for it'", nil)
		s.fails(err, "too long")
		_, err = execute("CREATE PROCEDURE tidy() BEGIN IF 1 THEN SELECT CASE WHEN 1 THEN 2 END; END IF; SELECT 2; END;", nil)
	case "sqlite":
		_, err = execute("CREATE TRIGGER tidy AFTER DELETE ON run BEGIN SELECT CASE WHEN 1 THEN 2 END; SELECT 2; END; SELECT 1", nil)
	default:
		_, err = execute("DO $$ BEGIN PERFORM 1; END $$; SELECT 1", nil)
	}
	s.ok(err)
	s.gives("SELECT * FROM run ORDER BY id", "1, \";\"\n2, \"'; --\"")
}
