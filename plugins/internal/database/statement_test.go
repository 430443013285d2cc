package database

import (
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

func TestBind(t *testing.T) {
	two, _ := table.ColumnOf(table.IntValue(1), table.IntValue(2))
	values := table.Record{
		{Name: "a", Value: table.IntValue(1)}, {Name: "run.date", Value: table.TextValue("x")},
		{Name: "two", Value: table.ListValue(two)}, {Name: "none", Value: table.ListValue(two.Slice(0, 0))},
	}
	for _, c := range []struct {
		dialect     dialect
		query, want string // a problem is wanted as the text that it marks, after a !
	}{
		{postgres{}, `:a::text, :a, :run.date; -- :b`, `$1::text, $1, $2`},
		{postgres{}, `':b''' ":b" E'\':b' '\' $$:b$$ $x$ $$ :b $x$ a$b$ /* /* */ :b */ x[1:b] j ? :a`, `':b''' ":b" E'\':b' '\' $$:b$$ $x$ $$ :b $x$ a$b$ /* /* */ :b */ x[1:b] j ? $1`},
		{postgres{}, `x IN (:two) y not in ( :none ) z = ANY(:two)`, `x IN ($1, $2) y  <> ALL ('{}' ) z = ANY($3)`},
		{mysql{}, "'\\':b' \"\\\":b\" `:b` # :b\n-- :b\n1--:a /* /* */ @v:=:a", "'\\':b' \"\\\":b\" `:b` # :b\n-- :b\n1--? /* /* */ @v:=?"},
		{sqlite{}, "[:b] `:b` '\\' --:b\n:a IN (:two)", "[:b] `:b` '\\' --:b\n? IN (?, ?)"},
		{postgres{}, `x = :nope + 1`, `!:nope`},
		{postgres{}, `x = :run.day`, `!:run.day`},
		{postgres{}, `x = $1`, `!$`},
		{postgres{}, `$t$ x`, `!$`},
		{mysql{}, `x = ?`, `!?`},
		{mysql{}, `x = :two`, `!:two`},
		{sqlite{}, `x = @a`, `!@`},
		{sqlite{}, `x; DELETE`, `!DELETE`},
		{sqlite{}, `x 'open`, `!'`},
		{sqlite{}, ` ; -- x`, `!`},
	} {
		var got string
		if s, problems := (Address{dialect: c.dialect}).Bind(c.query, values); len(problems) > 0 {
			got = "!" + c.query[problems[0].Offset:][:problems[0].Length]
		} else {
			got = s.text
		}
		if got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.query, got, c.want)
		}
	}
}

func FuzzLex(f *testing.F) {
	for _, seed := range []string{`a::b = :c`, `E'\'' $x$:y$x$ /* /* */ */`, "`a` [b] # :c\n-- d", `x IN (:run.date);`, `$`, `'\`, `CREATE TABLE t ([a] int); CREATE TRIGGER x BEGIN a; END`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []*syntax{postgresSyntax, mysqlSyntax, sqliteSyntax} {
			statements, wrong := d.lex(text)
			if wrong != nil && (wrong.start > wrong.end || wrong.end > len(text)) {
				t.Fatalf("a mistake lies at %v", wrong.span)
			}
			done := 0
			for _, s := range statements {
				for _, at := range s.names {
					if at.start < max(done, s.start) || at.end > s.end || text[at.start] != ':' || at.end-at.start < 2 {
						t.Fatalf("a name lies at %v", at)
					}
					done = at.end
				}
			}
			if address, _ := ParseAddress("postgres://h/d", sdk.Info{}); d == postgresSyntax {
				if s, _ := address.Bind(text, nil); s != nil && len(address.Targets(s)) > len(s.words) {
					t.Fatal("there are more tables than words")
				}
			}
			if at, ok := declaredType(text, column{name: "a", declared: "int"}); ok && !strings.EqualFold(text[at.start:at.end], "int") {
				t.Fatalf("a type lies at %v", at)
			}
			// Whatever a string or a quoted name holds, only the parameter after it is found.
			literal := strings.ReplaceAll(text, "'", "''")
			if d.backslashes {
				literal = strings.ReplaceAll(literal, `\`, `\\`)
			}
			query := "'" + literal + "' " + d.quote(text) + " :x"
			if statements, _ = d.lex(query); len(statements) != 1 || !slices.Equal(statements[0].names, []span{{len(query) - 2, len(query)}}) {
				t.Fatalf("%s is read as %v", query, statements)
			}
		}
	})
}

func TestErrorsShowNoPassword(t *testing.T) {
	closed := t.TempDir()
	for _, text := range []string{
		"postgres://u:1/hunter2@/d", "postgres://u:hunter2#x@/d", "postgres://u:hunter2%zz@/d", "mysql://u:x@hunter2@/d", "oracle://u:hunter2@/d",
		"u:hunter2@tcp()/d", "mysql://u@/d?password=hunter2", "postgres://u:hunter2@/d?sslmode=odd&host=" + closed,
		"postgres://u@/d?password=hunter2&host=" + closed, "mysql://u:hunter2@/d?socket=" + closed + "/socket",
	} {
		address, err := ParseAddress(text, sdk.Info{})
		if err == nil {
			err = address.Write(t.Context(), &Load{})
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestTablesAreNamedAsOpenLineageNamesThem(t *testing.T) {
	const shop = "postgres://u:hush@db.example.com/shop"
	for _, c := range [][3]string{
		{shop, `SELECT o.id, total FROM Orders o WHERE x IS DISTINCT FROM y ORDER BY a, b`, "postgres://db.example.com:5432 shop.public.orders reads"},
		{shop + "?search_path=crm", `SELECT extract(day FROM at) FROM "A.b"`, "postgres://db.example.com:5432 shop.crm.A.b reads hides"},
		{shop, `WITH w AS (SELECT 1 FROM s.a) SELECT * FROM w, b JOIN generate_series(1, 2) g ON true`, "postgres://db.example.com:5432 shop.s.a reads hides shop.public.b reads hides"},
		{"mysql://u@db:3307/shop", "INSERT INTO `T` (a) SELECT a FROM other.u", "mysql://db:3307 shop.T changes hides other.u reads hides"},
		{"sqlite:/srv/a.db", "DELETE FROM t", "sqlite:/srv/a.db t changes hides"},
	} {
		address, _ := ParseAddress(c[0], sdk.Info{})
		statement, _ := address.Bind(c[1], nil)
		targets := address.Targets(statement)
		got := targets[0].Namespace
		for _, target := range targets {
			got += " " + target.Name + " " + string(target.Access) + when(target.Hides, " hides")
		}
		if got != c[2] {
			t.Errorf("%s gave %s", c[1], got)
		}
	}
}
