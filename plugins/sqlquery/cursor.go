package sqlquery

import (
	"errors"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/plugins/internal/database"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const cursorName = "cursor"

type cursor struct {
	Column   string      `help:"The column of the result. It holds numbers, dates, times or text." required:"true"`
	Start    table.Value `help:"The value of :cursor until a run has read a row." required:"true"`
	LookBack table.Value `help:"How late a row may commit and still be read: a length of time, by default 10m, or a number for a column of numbers. \"none\" binds the greatest value itself."`
	Key      []string    `help:"The columns that tell rows with one value of the cursor apart. By default it goes by all of them, and by the first where a row has changed."`
}

func (c *cursor) check(statement *database.Statement, params table.Record) []sdk.Problem {
	switch _, taken := params.Get(cursorName); {
	case taken:
		return []sdk.Problem{{Place: sdk.At("cursor"), Message: `a parameter is also named "cursor"`, Hint: "rename the parameter"}}
	case !isOrdered(c.Start.Type()):
		return []sdk.Problem{{Place: sdk.At("cursor", "start"), Message: "start must be a number, a date, a time or a text"}}
	case !statement.Uses(cursorName):
		return []sdk.Problem{{Place: sdk.At("cursor"), Message: "the query does not use :cursor", Hint: "add WHERE " + c.Column + " > :cursor"}}
	}
	if _, err := c.reach(); err != nil {
		return []sdk.Problem{{Place: sdk.At("cursor", "lookBack"), Message: err.Error()}}
	}
	return nil
}

// saved returns null if there is no position yet. The state is named for its column, so a new column starts afresh.
func (c *cursor) saved(state table.Record) table.Value {
	v, _ := state.Get(c.Column)
	return v
}

func (c *cursor) position(state table.Record) table.Value {
	if v := c.saved(state); !v.IsNull() {
		return v
	}
	return c.Start
}

// bound returns the value of :cursor.
func (c *cursor) bound(info sdk.Info) table.Value {
	if w, _, err := readBound(info.Notes); err == nil && w.column == c.Column && !c.saved(info.State).IsNull() && !c.isExact() {
		return w.bound
	}
	return c.position(info.State)
}

const (
	noLookBack      = "none"
	defaultLookBack = 10 * time.Minute
)

func (c *cursor) isExact() bool {
	return c.LookBack.Type() == table.Text && c.LookBack.Text() == noLookBack
}

// reach returns lookBack as a number, in microseconds for a length of time.
func (c *cursor) reach() (float64, error) {
	switch given := c.LookBack; {
	case given.IsNull(), c.isExact():
		return 0, nil
	case c.Start.Type().IsNumber() && given.Type().IsNumber() && given.Float() >= 0:
		return given.Float(), nil
	case c.Start.Type().IsNumber():
		return 0, errors.New(`lookBack must be a number such as 100, or "none", since start is a number`)
	}
	length, err := time.ParseDuration(c.LookBack.String())
	if err != nil || length < 0 {
		return 0, errors.New(`lookBack must be a length of time such as "30m", or "none"`)
	}
	return float64(length.Microseconds()), nil
}

// below returns a value under every one that is within lookBack of v, so that "> :cursor" takes those in.
func (c *cursor) below(v table.Value) table.Value {
	reach, _ := c.reach()
	length := time.Duration(reach) * time.Microsecond
	if c.LookBack.IsNull() && v.Type() != table.Date {
		length = defaultLookBack
	}
	switch v.Type() {
	case table.Int:
		step := int64(min(math.Ceil(reach), 1<<62)) + 1
		return table.IntValue(max(v.Int(), math.MinInt64+step) - step)
	case table.Decimal, table.Float:
		const margin = 1e-12 // far more than rounding to 15 digits takes
		lower := v.Float() - reach - (math.Abs(v.Float())+reach+1)*margin
		if d, ok := table.ParseDec(strconv.FormatFloat(lower, 'e', 14, 64)); ok && v.Type() == table.Decimal {
			return table.DecimalValue(d)
		}
		return table.FloatValue(lower)
	case table.Date:
		return table.DateValue(v.Time().Add(-length).AddDate(0, 0, -1))
	case table.Text:
		return table.TextValue(textBelow(v.Text(), length))
	default:
		return convert.Time(v.Type(), v.Time().Add(-length-time.Second).UnixMicro())
	}
}

// textBelow must hold in any collation, so it changes only a digit or a letter, or else gives a prefix.
func textBelow(text string, length time.Duration) string {
	const toTheMinute = len("2006-01-02 15:04")
	if _, isTime := table.ParseTimestamp(text); isTime {
		shown, _ := table.ParseTimestamp(text[:toTheMinute])
		return time.UnixMicro(shown).UTC().Add(-length - time.Minute).Format("2006-01-02" + text[10:11] + "15:04")
	}
	last, size := utf8.DecodeLastRuneInString(text)
	if (last > '0' && last <= '9') || (last > 'a' && last <= 'z') || (last > 'A' && last <= 'Z') {
		return text[:len(text)-1] + string(last-1)
	}
	return text[:len(text)-size]
}

// isAfterTime reports whether v is a time, or the text of one, that is later than t.
func isAfterTime(v table.Value, t time.Time) bool {
	if v.Type() == table.Text {
		v = convert.Moment(v.Text())
	}
	return v.Type().IsTime() && v.Time().After(t)
}

func isOrdered(typ table.Type) bool { return typ.IsNumber() || typ.IsTime() || typ == table.Text }

// like reads start, which may be a text where the column is not or the other way round, as the column's values are.
func like(start, value table.Value) table.Value {
	switch typ := value.Type(); {
	case typ == table.Text && start.Type() == table.Timestamp:
		return table.TextValue(table.DatetimeValue(start.Time()).String())
	case typ == table.Text:
		return table.TextValue(start.String())
	case start.Type() == table.Text && typ.IsTime():
		return convert.Moment(start.Text())
	case start.Type() == table.Text && typ.IsNumber():
		start, _ = convert.To(start, table.Decimal)
	}
	return start
}

// isAfter is false for values that cannot be compared.
func isAfter(a, b table.Value) bool {
	switch x, y := a.Type(), b.Type(); {
	case x.IsNumber() && y.IsNumber() && (x == table.Float || y == table.Float):
		return a.Float() > b.Float()
	case x.IsNumber() && y.IsNumber():
		return a.Decimal().Compare(b.Decimal()) > 0
	case x.IsTime() && y.IsTime():
		return a.Time().After(b.Time())
	default:
		return x == table.Text && y == table.Text && a.Text() > b.Text()
	}
}
