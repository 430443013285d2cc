package message

import (
	"fmt"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// group is the rows that one message is about.
type group struct {
	rows *table.Batch
	name string // for a failure
}

// groups divides the row set as per says, in order of first appearance.
func (s *settings) groups(rows *table.Batch) (groups []group, _ error) {
	var members [][]int32
	switch s.Per {
	case "table":
		return []group{{rows: rows}}, nil
	case "group":
		keys, err := columnsOf(rows, s.GroupBy)
		if err != nil {
			return nil, &sdk.Failure{Place: sdk.At("groupBy"), Code: "columns", Message: "the row set has " + err.Error()}
		}
		index := table.NewIndex(keys...)
		for row, key := range index.Find(keys...) {
			if key < 0 {
				return nil, &sdk.Failure{Place: sdk.At("groupBy"), Code: "badInput", Message: fmt.Sprintf(
					"row %d has no value in %s, so it belongs to no group; fill it in, or filter the row out", row+1, suggest.List(s.GroupBy))}
			} else if own := index.Rows(key); own[0] == int32(row) {
				members = append(members, own)
			}
		}
	}
	count := len(members)
	if s.Per == "row" {
		count = rows.Len()
	}
	if count > s.MaxMessages {
		return nil, &sdk.Failure{Place: sdk.At("maxMessages"), Code: "maxMessages", Message: fmt.Sprintf("%d %ss are more than maxMessages, which is %d, so none was sent", count, s.Per, s.MaxMessages)}
	}
	for i := range count {
		g := group{rows.Slice(i, i+1), fmt.Sprintf("%s %d", s.Per, i+1)}
		if members != nil {
			g.rows = rows.Take(members[i])
		}
		groups = append(groups, g)
	}
	return groups, nil
}

func columnsOf(rows *table.Batch, names []string) (columns []*table.Column, _ error) {
	for _, name := range names {
		at, err := rows.Schema().Lookup(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, rows.Column(at))
	}
	return columns, nil
}

// address gives each letter the recipient that all its rows name.
func (s *settings) address(letters []letter) error {
	if s.Email == nil || s.Email.ToColumn == "" {
		return nil
	}
	for i, l := range letters {
		at, err := l.rows.Schema().Lookup(s.Email.ToColumn)
		if err != nil {
			return &sdk.Failure{Place: sdk.At("email", "toColumn"), Code: "columns", Message: err.Error()}
		}
		letters[i].to = l.rows.Column(at).Value(0).String()
		for row := range l.rows.Len() {
			if other := l.rows.Column(at).Value(row).String(); other != letters[i].to {
				return &sdk.Failure{Place: sdk.At("email", "toColumn"), Code: "badInput", Message: fmt.Sprintf(
					"%s has rows for both %q and %q; add %q to groupBy, so that each gets only their own", l.name, letters[i].to, other, s.Email.ToColumn)}
			}
		}
	}
	return nil
}
