package cell

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/sdk/table"
)

// Parse reads a cell as a type other than a list. It takes more spellings than [Classify] does, such as 007, +1 and
// surrounding spaces, since the type is no longer a guess. A blank cell is null unless the type is text.
// A text value shares the memory of text.
func Parse(text string, typ table.Type) (table.Value, bool) {
	if typ == table.Text {
		return table.TextValue(text), true
	}
	if text = strings.TrimSpace(text); text == "" {
		return table.Value{}, true
	}
	switch typ {
	case table.Bool:
		yes := spells(text, "true") || spells(text, "yes") || text == "1"
		return table.BoolValue(yes), yes || spells(text, "false") || spells(text, "no") || text == "0"
	case table.Int:
		number, ok := table.ParseDec(text)
		number = number.Normalize()
		n, small := number.Coefficient()
		return table.IntValue(n), ok && small && number.Scale() == 0
	case table.Decimal:
		number, ok := table.ParseDec(text)
		return table.DecimalValue(number), ok
	case table.Float:
		number, err := strconv.ParseFloat(text, 64)
		return table.FloatValue(number), err == nil && !strings.ContainsAny(text, "xX_")
	case table.Date:
		days, ok := table.ParseDate(text)
		return convert.Date(days), ok
	case table.Datetime, table.Timestamp:
		moment := convert.Moment(text)
		return convert.Time(typ, moment.Time().UnixMicro()), !moment.IsNull() && (typ == table.Timestamp || moment.Type() != table.Timestamp)
	case table.Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		return table.BytesValue(data), err == nil
	case table.JSON:
		value, err := table.JSONValue([]byte(text))
		return value, err == nil
	case table.Null, table.Text:
	}
	return table.Value{}, false
}

// Misfit words the mistake of a cell that [Parse] refused.
func Misfit(text, column string, typ table.Type) string {
	const shown = 60
	return fmt.Sprintf("%q in column %q is not of type %s; correct it, list it in nulls, or change types", excerpt.Cut(text, shown), column, typ)
}
