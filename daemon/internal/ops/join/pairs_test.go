package join_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// spelledOut lets a test write l.n for left.prop("n").
func spelledOut(expression string) string {
	for _, name := range []string{"id", "n", "m", "x", "day", "text", "at"} {
		expression = strings.NewReplacer("l."+name, `left.prop("`+name+`")`, "r."+name, `right.prop("`+name+`")`).Replace(expression)
	}
	return expression
}

func joinFlow(settings string) string {
	return "[nodes.it]\ntype = 'join'\nfrom = ['a', 'b']\n" + spelledOut(settings) + "\n[nodes.save]\ntype = 'capture'\nfrom = 'it'\n"
}

func runJoin(t *testing.T, settings string, left, right *table.Batch, options engine.Options) flowtest.Result {
	t.Helper()
	return flowtest.Flow{
		Text:    joinFlow(settings),
		Sources: map[string]*table.Batch{"a": left, "b": right}, Options: options,
	}.Run(t.Context(), t)
}

func joined(t *testing.T, settings string, left, right *table.Batch, options engine.Options) string {
	t.Helper()
	result := runJoin(t, settings, left, right, options)
	if result.Status != engine.Succeeded {
		t.Fatalf("%s\n%s", settings, result.Log)
	}
	return sdktest.Format(result.Captured["save"])
}

const bothIDs = "\noutputFields = [{ side = 'left', field = 'id' }, { side = 'right', field = 'id', rename = 'match' }]"

func drawTable(seed uint64, rows, spread int) *table.Batch {
	random, lines := rand.New(rand.NewPCG(seed, 0)), make([]string, rows)
	for id := range lines {
		n, start := random.IntN(spread)-spread/10, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
		day := start.AddDate(0, 0, random.IntN(spread))
		cells := []string{
			fmt.Sprint(n), fmt.Sprintf("%d.%02d", n+random.IntN(5), random.IntN(100)), fmt.Sprint(0.1 * float64(random.IntN(spread))),
			day.Format(`"2006-01-02"`), day.AddDate(0, 0, random.IntN(4)).Format(`"2006-01-02"`),
			day.Add(time.Duration(random.IntN(1440)) * time.Minute).Format(`"2006-01-02T15:04:05Z"`),
		}
		if spread < 1000 && random.IntN(3) == 0 {
			cells[random.IntN(len(cells))] = "null"
		}
		lines[id] = fmt.Sprint(id, ", ", strings.Join(cells, ", "))
	}
	return sdktest.Table("id:int, n:int, m:decimal, x:float, day:date, text:text, at:timestamp", lines...)
}

// indexedTests are those for which the manual says that not every pair is tried.
var indexedTests = []string{
	`l.n >= r.n && l.n < r.m`, `l.n.between(r.n, r.m)`, `abs(l.m - r.m) <= 0.5`, `0.2 >= abs(l.x - r.x)`, `l.n == r.n`,
	`abs(l.m - r.m) <= 0.0001 * abs(r.m)`, `abs(l.m - r.m) / (abs(r.m) + 1) <= 0.0001`, `round(abs(l.m - r.m), 1) <= 0.3`,
	`abs(2 * l.n - r.m / 0.5) < 3`, `abs(floor(l.m - r.m)) < 1`, `max(l.n, r.n) <= min(l.m, r.m)`,
	`l.day >= r.day && (empty(r.text) || l.day <= r.text)`, `l.at.between(r.day, addDays(r.text, 1))`,
	`abs(dateDiff(l.day, r.day, "days")) <= 2`, `abs(dateDiff(l.at, r.text, "hours")) <= 30`, `dateDiff(l.at, r.at, "weeks").between(0, 0)`,
	`abs(workdays(l.day, r.day)) <= 1`, `abs(workdays(l.at, r.text, ["2026-01-05", "2026-01-06"])) <= 1`,
}

// Inside coalesce a test means the same, and the index cannot see it.
func TestTheIndexRulesOutNoPairThatPasses(t *testing.T) {
	left, right := drawTable(1, 90, 70), drawTable(2, 130, 70)
	for _, test := range slices.Concat(indexedTests, []string{
		`dateDiff(l.day, r.text, "months").between(1, 1)`, `(l.m - r.m) / (r.x - 2.05) < 0.3`, `-l.n > r.m - 3`, `l.text + r.text < "2026-02"`,
		`l.text == r.text && l.n != r.n`, `l.n > 40 || r.n > l.m + 30`, `addDays(l.day, r.n) < r.day`, `min(l.n, r.n) > 50`, `l.n != r.n`,
	}) {
		for _, settings := range []string{
			"where = '%s'", "where = '%s'\nclosest = '%s'", "where = '%s'\noneToOne = true", "where = '%s'\nclosest = '%s'\noneToOne = true",
		} {
			rows := func(wrap string) string {
				own := strings.Replace(settings, "%s", fmt.Sprintf(wrap, test), 1)
				own = strings.Replace(own, "%s", fmt.Sprintf(wrap, `abs(dateDiff(l.day, r.at, "days"))`), 1)
				return joined(t, own+bothIDs, left, right, engine.Options{})
			}
			if got, want := rows("%s"), rows("coalesce(%s, null)"); got != want || !strings.Contains(want, "\n") {
				t.Errorf("%s with %s gives\n%s\nwant\n%s", settings, test, got, want)
			}
		}
	}
}

// The first part of where fails on a pair that is far apart, so the run succeeds only if none is tried.
func TestPairsThatAreFarApartAreNotTried(t *testing.T) {
	left, right := drawTable(3, 300, 5000), drawTable(4, 300, 5000)
	const areFar = `abs(l.n - r.n) > 100 && abs(l.x - r.x) > 10 && abs(dateDiff(l.day, r.day, "days")) > 100`
	trap := "where = 'if(" + areFar + ", 1 / (l.id - l.id) > 0, true) && (%s)'" + bothIDs
	for _, test := range indexedTests {
		joined(t, fmt.Sprintf(trap, test), left, right, engine.Options{})
	}
	result := runJoin(t, fmt.Sprintf(trap, "l.id != r.id"), left, right, engine.Options{})
	if result.Status == engine.Succeeded || !strings.Contains(result.Log, "the pair has left n") {
		t.Errorf("a test that bounds nothing gives\n%s", result.Log)
	}
}

func TestANullClosestTriesOnlyTheFirstRows(t *testing.T) {
	const settings = "where = '1 / (299 - r.id - l.id) > 0'\nclosest = 'abs(l.n - r.n)'" + bothIDs
	got := joined(t, settings, sdktest.Table("id:int, n:int", "0, null"), drawTable(4, 300, 5000), engine.Options{})
	if want := "id:int, match:int\n0, 0"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// The right's wide column makes several blocks on disk, and a left row's matches lie in all of them.
func TestPairsAreTakenInTheirOrderInMemoryAndOnDisk(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 0))
	var numbers [2][]int
	var lines [2][]string
	for side, wide := range []string{"", strings.Repeat("x", 20_000)} {
		for id := range 300 {
			numbers[side] = append(numbers[side], random.IntN(400))
			lines[side] = append(lines[side], fmt.Sprintf("%d, %d, %q", id, numbers[side][id], wide))
		}
	}
	type pair struct{ left, right, distance int }
	var passing []pair
	for l, a := range numbers[0] {
		for r, b := range numbers[1] {
			if distance := max(a-b, b-a); distance <= 3 {
				passing = append(passing, pair{l, r, distance})
			}
		}
	}
	byDistance := slices.SortedStableFunc(slices.Values(passing), func(a, b pair) int { return cmp.Compare(a.distance, b.distance) })
	left, right := sdktest.Table("id:int, n:int, wide:text", lines[0]...), sdktest.Table("id:int, n:int, wide:text", lines[1]...)
	const closest = "closest = 'abs(l.n - r.n)'\n"
	for _, c := range []struct {
		settings string
		pairs    []pair
		isOnce   [2]bool
	}{
		{"", passing, [2]bool{}}, {closest, byDistance, [2]bool{true}},
		{"oneToOne = true\n", passing, [2]bool{true, true}}, {closest + "oneToOne = true\n", byDistance, [2]bool{true, true}},
	} {
		matches, isTaken := map[int][]int{}, map[int]bool{}
		for _, p := range c.pairs {
			if (!c.isOnce[0] || matches[p.left] == nil) && (!c.isOnce[1] || !isTaken[p.right]) {
				matches[p.left], isTaken[p.right] = append(matches[p.left], p.right), true
			}
		}
		want := map[string][]string{}
		for l := range numbers[0] {
			for _, r := range matches[l] {
				want["full"] = append(want["full"], fmt.Sprint(l, ", ", r))
			}
			if matches[l] == nil {
				want["full"], want["anti"] = append(want["full"], fmt.Sprint(l, ", null")), append(want["anti"], fmt.Sprint(l))
			} else {
				want["semi"] = append(want["semi"], fmt.Sprint(l))
			}
		}
		for r := range numbers[1] {
			if !isTaken[r] {
				want["full"] = append(want["full"], fmt.Sprint("null, ", r))
			}
		}
		for joinType, rows := range want {
			settings := c.settings + "where = 'abs(l.n - r.n) <= 3 && length(right.prop(\"wide\")) > 0'\njoinType = '" + joinType + "'"
			if joinType == "full" {
				settings += bothIDs
			} else if settings += "\noutputFields = [{ side = 'left', field = 'id' }]"; c.settings == closest {
				continue
			}
			for _, memory := range []sdk.ByteSize{0, 1} {
				got := joined(t, settings, left, right, engine.Options{BatchRows: 50, Memory: memory})
				if !slices.Equal(strings.Split(got, "\n")[1:], rows) {
					t.Errorf("with Memory %d\n%s\ngives\n%s\nwant\n%s", memory, settings, got, strings.Join(rows, "\n"))
				}
			}
		}
	}
}

func TestGuardsOfPairs(t *testing.T) {
	left, right := sdktest.Table("n:int", "1", "2", "9"), sdktest.Table("m:int", "1", "2", "2", "7")
	for settings, want := range map[string]string{
		"where = 'l.n == r.m'\nmustMatch = 'left'":                     "but 1 found none: 9",
		"where = 'l.n == r.m'\nmustMatch = 'right'\njoinType = 'semi'": "but 1 found none: 7",
		"where = 'l.n >= r.m'\noutputRowLimit = 7":                     "more than the outputRowLimit of 7 rows",
		"where = 'l.n + r.m'":                                          "expected true or false",
		"closest = 'l.n == r.m'":                                       "expected a number or a date",
	} {
		for _, memory := range []sdk.ByteSize{0, 1} {
			if result := runJoin(t, settings, left, right, engine.Options{Memory: memory}); result.Status == engine.Succeeded || !strings.Contains(result.Log, want) {
				t.Errorf("with Memory %d\n%s\ngives\n%s", memory, settings, result.Log)
			}
		}
	}
}
