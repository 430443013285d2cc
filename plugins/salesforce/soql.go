package salesforce

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

var (
	// A colon after a word belongs to it, as in LAST_N_DAYS:30, and one before a digit to a time.
	textOrName = regexp.MustCompile(`(?s)'(?:[^'\\]|\\.)*'|\B:[A-Za-z_]\w*(?:\.\w+)?`)
	quoting    = strings.NewReplacer(`\`, `\\`, `'`, `\'`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`, "\b", `\b`, "\f", `\f`)
)

// bind writes each :NAME as a literal, since the REST API takes no values beside the query.
func bind(query string, info sdk.Info) (string, *sdk.Problem) {
	values := append(slices.Clone(info.Params),
		table.Named{Name: "run.date", Value: table.DateValue(info.Run.ScheduledAt)},
		table.Named{Name: "run.scheduledAt", Value: table.TimestampValue(info.Run.ScheduledAt)},
		table.Named{Name: "run.lastSuccessAt", Value: table.TimestampValue(info.Run.LastSuccessAt)})
	var bound strings.Builder
	done := 0
	for _, at := range textOrName.FindAllStringIndex(query, -1) {
		name, isName := strings.CutPrefix(query[at[0]:at[1]], ":")
		if !isName {
			continue
		}
		value, known := values.Get(name)
		if !known {
			return "", &sdk.Problem{
				Place:   sdk.Place{Setting: []string{"query"}, Offset: at[0], Length: at[1] - at[0]},
				Message: fmt.Sprintf("parameter %q is not declared in [params]", name), Hint: suggest.Hint(name, "the names", values.Names()),
			}
		}
		bound.WriteString(query[done:at[0]] + literal(value))
		done = at[1]
	}
	return bound.String() + query[done:], nil
}

func literal(value table.Value) string {
	switch typ := value.Type(); {
	case value.IsNull():
		return "null"
	case typ == table.Timestamp, typ == table.Datetime:
		return value.Time().Format("2006-01-02T15:04:05.999Z")
	case typ == table.Bool, typ == table.Date, typ.IsNumber():
		return value.String()
	case typ.IsList():
		items := make([]string, value.List().Len())
		for i := range items {
			items[i] = literal(value.List().Value(i))
		}
		return "(" + strings.Join(items, ", ") + ")"
	}
	return "'" + quoting.Replace(value.String()) + "'"
}
