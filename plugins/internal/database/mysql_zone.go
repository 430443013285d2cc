package database

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// sessionZone is the server's own time zone, or the url's. Defaults, triggers and NOW() go by it, so a session stays
// in it. But MySQL gives and takes a TIMESTAMP as a local time, which is ambiguous for an hour each year, so a
// user's statement that carries one runs in UTC, and a table that has one is written at a fixed offset.
type sessionZone struct {
	name   string
	isUTC  bool
	offset time.Duration // once it has been fixed
}

const utc = "+00:00"

var errNeedsUTC = errors.New("the result has a TIMESTAMP")

func (m *mysqlConn) enterZone(ctx context.Context, name string) error {
	if strings.EqualFold(name, "UTC") {
		name = utc // the name needs the server's zone tables
	}
	if name != "" {
		// A + in a URL's query reads as a space.
		if err := m.setZone(ctx, strings.Replace(name, " ", "+", 1)); err != nil {
			return err
		}
	}
	about, err := m.texts(ctx, "SELECT @@time_zone, FROM_UNIXTIME(1767225600) = '2026-01-01' AND FROM_UNIXTIME(1782864000) = '2026-07-01'")
	if err == nil {
		m.zone = sessionZone{name: about[0][0], isUTC: about[0][1] == "1"}
	}
	return err
}

func (m *mysqlConn) setZone(ctx context.Context, name string) error {
	_, err := m.one.ExecContext(ctx, "SET time_zone = ?", name)
	return err
}

// fixOffset keeps the zone at its present offset, which leaves NOW() as it is.
func (m *mysqlConn) fixOffset(ctx context.Context) error {
	found, err := m.texts(ctx, "SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())")
	if err != nil {
		return err
	}
	minutes, err := strconv.Atoi(found[0][0])
	if err != nil {
		return err
	}
	m.zone.offset = time.Duration(minutes) * time.Minute
	return m.setZone(ctx, time.Unix(0, 0).In(time.FixedZone("", minutes*60)).Format("-07:00"))
}

// local returns a value of a column as the session takes it.
func (m *mysqlConn) local(c column, v table.Value) any {
	if c.typ == table.Timestamp && !v.IsNull() {
		v = table.TimestampValue(v.Time().Add(m.zone.offset))
	}
	return driverValue(v)
}

func (s *Statement) bindsInstant() bool {
	return slices.ContainsFunc(s.args, func(v table.Value) bool { return v.Type() == table.Timestamp })
}

var (
	clockWords     = []string{"current_timestamp", "current_date", "current_time", "localtime", "localtimestamp"}
	clockFunctions = []string{"now", "curdate", "curtime", "sysdate"}
)

// useUTCFor refuses a statement whose meaning that would change.
func (m *mysqlConn) useUTCFor(ctx context.Context, s *Statement) error {
	if m.zone.isUTC {
		return nil
	}
	for at := range s.words {
		if slices.Contains(clockWords, s.word(at)) || (slices.Contains(clockFunctions, s.word(at)) && s.word(at+1) == "(") {
			return &sdk.Failure{Place: s.place, Code: codeSQL, Message: fmt.Sprintf(
				"this gives or binds a timestamp, which is exact only in UTC, but there %s would not be the server's local time; "+
					"add timezone=UTC to the url if UTC is meant, or else cast the timestamp to DATETIME", s.words[at])}
		}
	}
	return m.setZone(ctx, utc)
}
