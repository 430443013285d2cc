package ops_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

var (
	staff = sdktest.Table("id:int, Full Name:text, team:text", `1, "Ines", "OPS "`, `2, "Jon", "dev"`, `3, "Kai", null`)
	teams = sdktest.Table("code:text, id:int, Cost(EUR):decimal", `"dev", 7, 1.50`, `"ops", 8, 2`, `"ops", 9, 3`, `"hr", 2, null`)
)

func run(t *testing.T, settings string, sources map[string]*table.Batch, memory sdk.ByteSize) flowtest.Result {
	t.Helper()
	text := "[nodes.save]\ntype = 'capture'\nfrom = 'it'\n[nodes.it]\n" + settings
	return flowtest.Flow{Text: text, Sources: sources, Options: engine.Options{BatchRows: 1, Memory: memory}}.Run(t.Context(), t)
}

func TestSettings(t *testing.T) {
	const join = "type = 'join'\nfrom = ['staff', 'teams']\n"
	const byTeam = join + "keys = [{ left = 'LOWER(TRIM(team))', right = 'code' }]\n"
	for name, c := range map[string]struct{ settings, want, code, log string }{
		"output fields read their own side": {
			settings: byTeam + "joinType = 'full'\noutputFields = [{ side = 'right', field = 'ID', rename = 'team' }, { side = 'left', field = 'id' }]",
			want:     "team:int, id:int\n8, 1\n9, 1\n7, 2\nnull, 3\n2, null", log: "matched 2 of 3 left rows and 3 of 4 right rows",
		},
		"the left's cells of a shared column come last": {
			settings: byTeam + "joinType = 'full'\noperations = [{ type = 'formula', formula = 'removeProp(\"Full Name\", \"team\", \"Cost(EUR)\")' }]",
			want:     "id:int, code:text, id_left:int\n8, \"ops\", 1\n9, \"ops\", 1\n7, \"dev\", 2\n3, null, 3\n2, \"hr\", null",
		},
		"a copy takes a name that is free, and keeps its type": {
			settings: "type = 'join'\nfrom = ['joined', 'labels']\nkeys = ['k']",
			want:     "k:int, v:text, V_LEFT:int, v_left_2:int\n1, \"x\", 6, 5",
		},
		"sharedColumns drops the copies": {
			settings: "type = 'join'\nfrom = ['joined', 'labels']\nkeys = ['k']\nsharedColumns = 'right'", want: "k:int, v:text, V_LEFT:int\n1, \"x\", 6",
		},
		"a computed key is kept from both sides": {
			settings: "type = 'join'\nfrom = ['labels', 'labels']\nkeys = [{ left = 'k * 1', right = 'k' }, 'v']", want: "k:int, v:text, k_left:int\n1, \"x\", 1",
		},
		"either keeps every key": {
			settings: join + "keys = ['id']\njoinType = 'full'\noutputFields = [{ side = 'either', field = 'id' }]", want: "id:int\n1\n2\n3\n7\n8\n9",
		},
		"either follows a pair of keys with two names": {
			settings: join + "keys = [{ left = 'team', right = 'code' }]\njoinType = 'full'\noutputFields = [{ side = 'either', field = 'code' }]",
			want:     "code:text\n\"OPS \"\n\"dev\"\nnull\n\"ops\"\n\"ops\"\n\"hr\"",
		},
		"either needs both sides":    {settings: byTeam + "outputFields = [{ side = 'either', field = 'code' }]", code: "columns", log: `the left side has no column "code"`},
		"a missing key on one side":  {settings: join + "keys = [{ left = '2026-03', right = 'id' }]", code: "columns", log: "for the value itself, write (2026-03)"},
		"a constant in brackets":     {settings: join + "keys = [{ left = '(7)', right = 'id' }]", log: "matched 3 of 3 left rows and 1 of 4 right rows"},
		"a constant beside a column": {settings: join + "keys = [{ left = 'team', right = 'code' }, { left = '7', right = 'id' }]", log: "matched 1 of 3 left rows"},
		"two constants":              {settings: join + `keys = [{ left = "'id'", right = '"id"' }]`, code: "columns", log: "the same for every row"},
		"a key may be any column's name": {
			settings: join + "keys = [{ left = 'id', right = 'Cost(EUR)' }]\noutputFields = [{ side = 'left', field = 'full name' }]",
			want:     "Full Name:text\n\"Jon\"\n\"Kai\"",
		},
		"no match shows keys of both sides": {settings: join + "keys = [{ left = 'Full Name', right = 'code' }]", log: `left keys: "Ines", "Jon", "Kai"; right keys: "dev", "hr", "ops"`},
		"a missing key names the nearest":   {settings: join + "keys = [{ left = 'Ful Name', right = 'code' }]", code: "columns", log: `did you mean "Full Name"?`},
		"a missing key that is a number":    {settings: join + "keys = ['2026']", code: "columns", log: `the left side has no column "2026"`},
		"a missing output field":            {settings: byTeam + "outputFields = [{ side = 'right', field = 'team' }]", code: "columns", log: `the right side has no column "team"`},
		"auto counts the smaller side":      {settings: byTeam + "buildSideRowLimit = 1", code: "buildSideRowLimit", log: "the left side has 3 rows"},
		"a named side is counted whole":     {settings: byTeam + "buildSideRowLimit = 3\nbuildSide = 'right'", code: "buildSideRowLimit", log: "the right side has 4 rows"},
		"the limit itself is allowed":       {settings: byTeam + "buildSideRowLimit = 3"},
		"unique":                            {settings: byTeam + "unique = 'both'", code: "unique", log: `right side must be unique, but 1 of its rows repeat one: "ops"`},
		"unique passes over empty keys":     {settings: byTeam + "unique = 'left'"},
		"mustMatch on the left":             {settings: byTeam + "mustMatch = 'left'", code: "mustMatch", log: "1 found none: null"},
		"mustMatch on the side not built":   {settings: byTeam + "mustMatch = 'right'\nbuildSide = 'left'", code: "mustMatch", log: `1 found none: "hr"`},
		"an empty list joins as nulls": {
			settings: "type = 'join'\nfrom = ['staff', 'nothing']\nkeys = ['id']\njoinType = 'left'\noutputFields = [{ side = 'left', field = 'id' }, { side = 'right', field = 'x' }]",
			want:     "id:int, x:null\n1, null\n2, null\n3, null",
		},
		"drop passes over an empty list": {settings: "type = 'union'\nfrom = ['nothing', 'staff', 'teams']\ncolumnPolicy = 'drop'", want: "id:int\n1\n2\n3\n7\n8\n9\n2"},
		"renaming a missing column":      {settings: "type = 'union'\nfrom = 'staff'\ncolumnPolicy = 'rename'\ncolumnRenames.staff.tema = 'x'", code: "columns", log: `did you mean "team"?`},
		"renaming onto another column":   {settings: "type = 'union'\nfrom = 'staff'\ncolumnPolicy = 'rename'\ncolumnRenames.staff.team = 'ID'", code: "columns", log: `two columns named "ID"`},
		"mixed types are logged":         {settings: "type = 'union'\nfrom = ['staff', 'teams']\ncolumnPolicy = 'rename'\ncolumnRenames.teams = { code = 'id', id = 'n' }", log: `column "id" has values of different types`},
		"digits are not lost to a float": {settings: "type = 'union'\nfrom = ['floats', 'big']", code: "columns", log: "9007199254740993 would lose digits"},
	} {
		for _, memory := range []sdk.ByteSize{0, 1} {
			t.Run(fmt.Sprint(name, " with memory ", memory), func(t *testing.T) {
				result := run(t, c.settings, map[string]*table.Batch{
					"staff": staff, "teams": teams, "nothing": table.NewBatch(nil, nil, 0),
					"joined": sdktest.Table("k:int, v:int, V_LEFT:int", "1, 5, 6"), "labels": sdktest.Table("k:int, v:text", `1, "x"`),
					"floats": sdktest.Table("n:float", "0.5"), "big": sdktest.Table("n:int", "9007199254740993"),
				}, memory)
				code := ""
				if failed := result.Node("it").Error; failed != nil {
					code = failed.Code
				}
				if code != c.code || !strings.Contains(result.Log, c.log) {
					t.Fatalf("want the code %q and %q in the log:\n%s", c.code, c.log, result.Log)
				}
				if c.want != "" && sdktest.Format(result.Captured["save"]) != c.want {
					t.Fatalf("got\n%s\nwant\n%s", sdktest.Format(result.Captured["save"]), c.want)
				}
			})
		}
	}
}

func TestStylesExceptionsAndOriginsSurviveEveryBuiltInNode(t *testing.T) {
	red, blue := &table.Style{Color: "red"}, &table.Style{Color: "blue"}
	marked := func(header string, style *table.Style, number uint32) *table.Batch {
		b := sdktest.Table(header, "1, 1", "2, 2")
		return b.WithColumns(b.Schema(), []*table.Column{b.Column(0), b.Column(1).WithStyles([]*table.Style{nil, style})}).
			WithExceptions([][]table.Exception{nil, {{ID: 1 << 60, Message: style.Color}}}).
			WithOrigins([]table.Origin{{Table: number, Row: 1}, {Table: number, Row: 2}})
	}
	sources := map[string]*table.Batch{"a": marked("k:int, v:int", red, 1), "b": marked("k:int, v:decimal", blue, 2)}
	for settings, want := range map[string][]any{
		"type = 'operation'\nfrom = 'a'":                                   {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'exceptions'\nfrom = 'a'":                                  {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'formula'\nfrom = 'a'\nformula = 'filterRows(k > 1)'":      {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'union'\nfrom = ['b', 'a']":                                {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'join'\nfrom = ['a', 'b']\nkeys = ['k']":                   {blue, "redblue", table.Origin{Table: 1, Row: 2}},
		"type = 'join'\nfrom = ['b', 'a']\nkeys = ['v']\nbuildSide='left'": {red, "bluered", table.Origin{Table: 2, Row: 2}},

		"type = 'join'\nfrom = ['a', 'b']\nkeys = ['k']\njoinType = 'semi'":    {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'join'\nfrom = ['a', 'b']\nwhere = 'false'\njoinType = 'anti'": {red, "red", table.Origin{Table: 1, Row: 2}},
		"type = 'join'\nfrom = ['a', 'b']\nwhere = 'true'\noneToOne = true":    {blue, "redblue", table.Origin{Table: 1, Row: 2}},
	} {
		out := run(t, settings, sources, 1).Captured["save"]
		last, messages := out.Len()-1, ""
		for _, exception := range out.Exceptions()[last] {
			messages += exception.Message
		}
		if got := []any{out.Column(1).Style(last), messages, out.Origins()[last]}; !reflect.DeepEqual(got, want) {
			t.Errorf("%s\ngave %v, want %v", settings, got, want)
		}
	}
}

func TestRowsKeptApartCannotBeTotalledInALaterNode(t *testing.T) {
	sources := map[string]*table.Batch{"sales": sdktest.Table("shop:text, n:int", `"a", 1`, "null, 2", "null, 4")}
	for _, memory := range []sdk.ByteSize{0, 1} {
		result := run(t, `type = "formula"
from = "groups"
formula = 'setProp("n", n.sum())'
[nodes.groups]
type = "formula"
from = "sales"
formula = "groupBy(shop)"`, sources, memory)
		if failed := result.Node("it").Error; failed == nil || !strings.Contains(failed.Message, "use summarize") || result.Captured["save"] != nil {
			t.Errorf("with memory %d:\n%s", memory, result.Log)
		}
	}
}
