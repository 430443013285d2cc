package workflow_test

import (
	"strings"
	"testing"
)

func TestCheckParamsAgreesWithLoading(t *testing.T) {
	const text = "params = { desk = 'fx', n = 1, rate = 1.5, day = 2026-03-01, ids = [1], any = [], next = { formula = '1 + 1' } }" + sources
	w, findings := load(text, nil)
	if w == nil {
		t.Fatal(findings)
	}
	for given, want := range map[string]string{
		"desk=": "", "n=-3": "", "rate=2": "", "day=2026-03-02": "", "ids=[2, 3]": "", "ids=[]": "", `any=["a"]`: "", "next=5": "",
		"dsk=fx": `did you mean "desk"?`, "n=x": `"n" is of type int, so it cannot be "x"`, "n=": "of type int", "day=2026-02-30": "of type date",
		"ids=2": "of type list<int>", `ids=["a"]`: "of type list<int>", "next=x": "of type int",
	} {
		name, value, _ := strings.Cut(given, "=")
		params := map[string]string{name: value}
		err := w.CheckParams(params)
		if (err == nil) != (want == "") || (err != nil && !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gave %v", given, err)
		}
		if loaded, findings := load(text, params); (loaded == nil) != (err != nil) {
			t.Errorf("%s gave %v, but loading gave %s", given, err, findings)
		}
	}
	if err := w.CheckParams(map[string]string{"n": "x", "zone": ""}); err == nil || strings.Count(err.Error(), "\n") != 1 {
		t.Errorf("two mistakes gave %v", err)
	}
}
