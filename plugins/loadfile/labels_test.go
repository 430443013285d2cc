package loadfile

import "testing"

func TestFoldersBecomeColumns(t *testing.T) {
	const one = "a\n1\n"
	dir := folder(t, map[string]string{
		"t/y=2025/m=01/a.csv": one, "t/y=2026/m=11/a.csv": "a\n2\n3\n", "t/y=2026/m=12/a.csv": "a\n", "t/y=__HIVE_DEFAULT_PARTITION__/a.csv": one,
		"escaped/k=a%2Fb/a.json": `{"a":1}`, "escaped/k=100%/a.json": `{"a":2}`, "escaped/k=%5F_HIVE_DEFAULT_PARTITION__/a.json": `{"a":3}`,
		"local/p=1.500/d=2026-01-02/a.csv": "a;b\n1,5;01.02.2026\n",
		"own/a=7/1.csv":                    "a,b\n1,1\n", "own/a=8/2.csv": "b\n2\n", "own/a=x/3.tsv": "b\n3\n",
		"blank/a=7/1.csv": "a,b\n,1\n",
	})
	for _, c := range []struct{ path, settings, want string }{
		{"t/**/*.csv", ``, `a:int, y:int, m:text | 1, 2025, "01" | 2, 2026, "11" | 3, 2026, "11" | 1, null, null`},
		{"t/y=2025/*/*.csv", `"types": {"y": "text", "m": "int"}`, `a:int, y:text, m:int | 1, "2025", 1`},
		{"t/y=2025/*/*.csv", `"folderColumns": false`, `a:int | 1`},
		{"t/y=2025/m=01/a.csv", ``, `a:int | 1`},
		{"t/y=2025/m=01/a.csv", `"folderColumns": true, "nulls": ["01"]`, `a:int, y:int, m:null | 1, 2025, null`},
		{"t/**/*.csv", `"types": {"y": "date"}`, `fails: t/y=2025/m=01/a.csv: "2025" in column "y" is not of type date`},
		{"t/**/*.csv", `"fileColumn": "y"`, `fails: give fileColumn another name`},
		{"escaped/*/*.json", ``, `a:int, k:text | 3, "__HIVE_DEFAULT_PARTITION__" | 2, "100%" | 1, "a/b"`},
		{"local/**/*.csv", `"decimalMark": ",", "dateFormat": "%d.%m.%Y"`, `a:decimal, b:date, p:decimal, d:date | 1.5, "2026-02-01", 1.500, "2026-01-02"`},
		{"own/*/*.csv", ``, `a:int, b:int | 1, 1 | 8, 2`},
		{"own/*/*", ``, `fails: the folder a=x does not fit`},
		{"blank/*/*.csv", ``, `a:int, b:int | 7, 1`},
	} {
		saved{settings: c.settings, want: c.want}.checkIn(t, dir, c.path)
	}
}
