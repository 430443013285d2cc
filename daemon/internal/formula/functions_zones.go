package formula

import (
	"cmp"
	"fmt"
	"time"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk/table"
)

var (
	zones         = compiled[*time.Location]{compile: zone.Load}
	repeatedTimes = compiled[string]{compile: func(choice string) (string, error) {
		if choice != zone.Earlier && choice != zone.Later {
			return "", fmt.Errorf("repeatedTime is %q or %q, not %.60q", zone.Earlier, zone.Later, choice)
		}
		return choice, nil
	}}
)

// instants returns a function that reads a row's time in the zone that an argument names. The next, if there is one,
// is repeatedTime.
func instants(in *operands, zoneArg int) func(v table.Value, i int) (table.Value, error) {
	zoneAt, choiceAt := zones.of(in, zoneArg), func(int) (string, error) { return "", nil }
	if len(in.args) > zoneArg+1 {
		choiceAt = repeatedTimes.of(in, zoneArg+1)
	}
	return func(v table.Value, i int) (table.Value, error) {
		location, zoneErr := zoneAt(i)
		choice, choiceErr := choiceAt(i)
		if err := cmp.Or(zoneErr, choiceErr); err != nil {
			return v, err
		}
		return zone.Clock{Zone: location, Repeated: choice}.Instant(v)
	}
}

func toTimestamp(c *call) *node {
	if len(c.args) == 1 {
		return converts(table.Timestamp)(c)
	}
	return c.computes(table.Timestamp, func(in *operands) *table.Column {
		instant := instants(in, 1)
		return in.values(table.Timestamp, func(i int) (table.Value, error) {
			if shown, err := convert.To(in.value(0, i), table.Datetime); err == nil {
				return instant(shown, i)
			}
			return convert.To(in.value(0, i), table.Timestamp)
		})
	})
}

func inZone(c *call) *node {
	return c.computes(table.Datetime, func(in *operands) *table.Column {
		zoneAt := zones.of(in, 1)
		return in.values(table.Datetime, func(i int) (table.Value, error) {
			v, valueErr := momentOf(in.value(0, i))
			location, zoneErr := zoneAt(i)
			if err := cmp.Or(valueErr, zoneErr); err != nil {
				return v, err
			}
			if v.Type() != table.Timestamp {
				return v, fmt.Errorf("%s has no zone to convert from; give it one with toTimestamp(x, zone), or with timezone on its source", convert.Show(v))
			}
			return table.DatetimeValue(v.Time().In(location)), nil
		})
	})
}
