package httpnode

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var namesColumn = regexp.MustCompile(`\{[^{}":]+\}`)

// withQuery sets parameters, and leaves the spelling and order of the others alone.
func withQuery(address *url.URL, parameters map[string]string) *url.URL {
	pairs := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		escaped, _, _ := strings.Cut(pair, "=")
		name, _ := url.QueryUnescape(escaped)
		_, replaced := parameters[name]
		return replaced || pair == ""
	})
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		pairs = append(pairs, web.Escape(name)+"="+web.Escape(parameters[name]))
	}
	changed := *address
	changed.RawQuery = strings.Join(pairs, "&")
	return &changed
}

// pattern is a URL with columns in it.
type pattern struct {
	texts   []string // one more than columns
	columns []int
}

func newPattern(address string, schema table.Schema) (p pattern, _ error) {
	p.texts = namesColumn.Split(address, -1)
	for _, name := range namesColumn.FindAllString(address, -1) {
		at, err := schema.Lookup(name[1 : len(name)-1])
		if err != nil {
			return p, &sdk.Failure{Place: sdk.At("url"), Code: "columns", Message: err.Error()}
		}
		p.columns = append(p.columns, at)
	}
	return p, nil
}

// fill refuses a value that would make the path mean another thing, as DELETE /users/ does beside DELETE /users/7.
func (p pattern) fill(batch *table.Batch, row int) (string, error) {
	address := p.texts[0]
	for i, at := range p.columns {
		value := batch.Column(at).Value(row)
		if text := value.String(); value.IsNull() || (strings.Trim(text, ".") == "" && !strings.Contains(address, "?")) {
			return "", sdk.Failf("badInput", "column %q is %s, which cannot go in the URL; filter such rows out first",
				batch.Schema()[at].Name, value.AppendJSON(nil))
		}
		address = fmt.Sprint(address, web.Escape(value.String()), p.texts[i+1])
	}
	return address, nil
}
