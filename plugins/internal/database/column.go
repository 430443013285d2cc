package database

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// column is a column of a table that is to be written.
type column struct {
	name     string
	typ      table.Type // null if it takes any
	limits   []limit    // of a list, these are for its elements
	isKey    bool
	capacity capacity // zero if it cannot widen
	// replacesNull means that the database would put a value of its own in place of a null, and say nothing.
	replacesNull bool
	// keepsApart means that two values which weft tells apart are never equal in it.
	keepsApart bool

	oid       uint32 // its type in Postgres
	declared  string // its type in MySQL or SQLite
	collation string // in MySQL
}

var errReplacedNull = errors.New("the column is NOT NULL, and the server would put the current time in place of a null")

// A limit refuses the values that a database would change without an error. It is given values of the column's type.
type limit func(table.Value) error

// fit returns a value as the column's type, if the column will keep it unchanged.
func (c *column) fit(v table.Value) (_ table.Value, err error) {
	if v.Type() != c.typ && c.typ != table.Null && !v.IsNull() {
		if v, err = forWriting(v, c.typ); err != nil {
			return v, err
		}
	}
	if v.IsNull() {
		if c.replacesNull {
			return v, errReplacedNull
		}
		return v, nil
	}
	for _, check := range c.limits {
		if !c.typ.IsList() {
			err = check(v)
		} else {
			for i := 0; i < v.List().Len() && err == nil; i++ {
				if !v.List().IsNull(i) {
					err = check(v.List().Value(i))
				}
			}
		}
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

// exactly is convert.To without the conversions that lose something or could be meant in two ways.
func exactly(v table.Value, typ table.Type) (table.Value, error) {
	switch {
	case v.IsNull() || v.Type() == typ:
		return v, nil
	case typ == table.Text && v.Type() == table.Decimal:
		return table.TextValue(v.Decimal().String()), nil
	case typ == table.Bytes:
		return v, fmt.Errorf("it holds bytes, but %s is of type %s", convert.Show(v), v.Type())
	case typ.IsList():
		return exactList(v, typ)
	case typ == table.Datetime && (v.Type() == table.Timestamp || v.Type() == table.Text):
		// A column without a zone takes an instant in UTC.
		instant, err := exactly(v, table.Timestamp)
		return convert.Time(typ, instant.Int()), err
	}
	converted, err := convert.To(v, typ)
	if err != nil {
		return v, err
	}
	v = convert.Unwrap(v)
	switch typ {
	case table.Float:
		if v.Type() == table.Bool || v.Type() == table.Float {
			break
		}
		if !cell.SurvivesAsFloat(strings.TrimSpace(v.String())) {
			return v, fmt.Errorf("%s would lose digits as a float", convert.Show(v))
		}
	case table.Date, table.Datetime, table.Timestamp:
		moment := v
		if v.Type() == table.Text {
			moment = convert.Moment(strings.TrimSpace(v.Text()))
		}
		if moment.IsNull() || !moment.Time().Equal(converted.Time()) {
			return v, fmt.Errorf("%s would be cut short as a %s", convert.Show(v), typ)
		}
	default:
	}
	return converted, nil
}

func exactList(v table.Value, typ table.Type) (_ table.Value, err error) {
	if !v.Type().IsList() {
		if v, err = convert.To(v, table.ListOf(table.JSON)); err != nil {
			return v, err
		}
	}
	elems := table.NewBuilder(typ.Elem(), v.List().Len())
	for i := range v.List().Len() {
		elem, err := forWriting(v.List().Value(i), typ.Elem())
		if err != nil {
			return v, err
		}
		elems.Append(elem)
	}
	return table.ListValue(elems.Finish()), nil
}

// places limits the digits after the point. A negative count, which Postgres allows, rounds to tens or more.
func places(most int) limit {
	return func(v table.Value) error {
		if v.Type() == table.Decimal && v.Decimal().Scale() <= most {
			return nil
		}
		whole, fraction, _ := strings.Cut(v.String(), ".")
		if len(fraction) > max(most, 0) || (most < 0 && whole != "0" && !strings.HasSuffix(whole, strings.Repeat("0", -most))) {
			return fmt.Errorf("%s would be rounded to %d decimal places", convert.Show(v), most)
		}
		return nil
	}
}

var secondsFraction = regexp.MustCompile(`\.(\d*[1-9])`)

// secondPlaces limits the fraction of a second in a timestamp, or in the text of a time or an interval.
func secondPlaces(most int) limit {
	unit := int64(math.Pow10(6 - most))
	return func(v table.Value) error {
		if v.Type().IsTime() {
			if v.Int()%unit == 0 {
				return nil
			}
		} else if found := secondsFraction.FindStringSubmatch(v.Text()); found == nil || len(found[1]) <= most {
			return nil
		}
		return fmt.Errorf("%s would be rounded to %d decimal places of a second", convert.Show(v), most)
	}
}

// characters is needed because both servers drop the spaces that end an overlong text.
func characters(most int) limit {
	return func(v table.Value) error {
		if len(v.Text()) > most && utf8.RuneCountInString(v.Text()) > most {
			return fmt.Errorf("%s is longer than %d characters", convert.Show(v), most)
		}
		return nil
	}
}

// only refuses, with a reason that follows the value, whatever does not pass a test.
func only(passes func(table.Value) bool, otherwise string) limit {
	return func(v table.Value) error {
		if passes(v) {
			return nil
		}
		return errors.New(convert.Show(v) + " " + otherwise)
	}
}

var singlePrecision = only(func(v table.Value) bool {
	return math.IsNaN(v.Float()) || convert.Float32(float32(v.Float())) == v.Float()
}, "would lose digits as a 4-byte float")

// driverValue returns a value as MySQL and SQLite are given it. A timestamp is in UTC, in the form that both print.
func driverValue(v table.Value) any {
	switch v.Type() {
	case table.Null:
		return nil
	case table.Bool, table.Int:
		return v.Int()
	case table.Float:
		return v.Float()
	case table.Decimal:
		return v.Decimal().String()
	case table.Datetime, table.Timestamp:
		return v.Time().Format(time.DateTime + ".999999")
	case table.Bytes:
		return append([]byte{}, v.Text()...)
	case table.Text, table.JSON:
		return v.Text()
	case table.Date:
		return v.String()
	default:
		return string(v.AppendJSON(nil))
	}
}
