package schema

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const matchForms = `write { ITS_COLUMN = "expression" } or "position"`

// match gives, for columns of a table, the expressions that they must equal. Nil means by position.
type match map[string]string

// UnmarshalText reads "position".
func (m *match) UnmarshalText(text []byte) error {
	if string(text) != "position" {
		return fmt.Errorf("%q is no way to match; %s", text, matchForms)
	}
	*m = nil
	return nil
}

// lookup finds each row's partner in a named table.
type lookup struct {
	handle          string
	keys            []string // none when it matches by position
	firstExpression int      // where its keys' values start among those of all lookups

	reader table.Reader
	whole  *table.Batch
	index  *table.Index

	found  []int32 // the partner of each row of the current batch, or -1
	misses int64
}

func findLookup(lookups []*lookup, handle string) *lookup {
	for _, l := range lookups {
		if l.handle == handle {
			return l
		}
	}
	return nil
}

// checkKeys refuses an expression that is a constant where a column of the row set was meant: a header such as 2026, or
// the key's own name in quotes.
func (l *lookup) checkKeys(expressions match, rowSet table.Schema) error {
	for _, key := range l.keys {
		text := strings.TrimSpace(expressions[key])
		name := strings.Trim(text, `"'`)
		isNumber, isQuotedKey := strings.IndexAny(text, "0123456789") == 0, name != text && strings.EqualFold(name, key)
		if (isNumber || isQuotedKey) && rowSet.Find(name) >= 0 {
			return &sdk.Failure{Place: sdk.At("match", l.handle, key), Code: codeColumns, Message: fmt.Sprintf(
				"as a formula, the key %s is the same for every row; for the column, write prop(%q), and for the value, (%[1]s)", text, name)}
		}
	}
	return nil
}

func (l *lookup) load() (err error) {
	positions := make([]int, len(l.keys))
	for i, key := range l.keys {
		if positions[i], err = l.reader.Schema().Lookup(key); err != nil {
			return &sdk.Failure{Place: sdk.At("match", l.handle, key), Code: codeColumns, Message: fmt.Sprintf("the table %q has %v", l.handle, err)}
		}
	}
	if l.whole, err = table.ReadAll(l.reader); err != nil || len(l.keys) == 0 {
		return err
	}
	parts := make([]*table.Column, len(positions))
	for i, at := range positions {
		parts[i] = l.whole.Column(at)
	}
	l.index = table.NewIndex(parts...)
	return nil
}

// checkTypes takes the columns of all lookups' keys.
func (l *lookup) checkTypes(keyValues []*table.Column) error {
	for i, key := range l.keys {
		partner := l.whole.Column(l.whole.Schema().Find(key))
		if err := table.Clash(partner.Type(), keyValues[l.firstExpression+i].Type()); err != nil {
			return &sdk.Failure{Place: sdk.At("match", l.handle, key), Code: codeColumns, Message: err.Error()}
		}
	}
	return nil
}

// find matches a batch that follows that many rows, and hands each row its partner's exceptions.
func (l *lookup) find(keyValues []*table.Column, before int64, exceptions *rowExceptions) {
	if l.index != nil {
		l.found = l.index.First(keyValues[l.firstExpression:][:len(l.keys)]...)
	} else {
		l.found = make([]int32, exceptions.rows)
		for row := range l.found {
			l.found[row] = -1
			if before+int64(row) < int64(l.whole.Len()) {
				l.found[row] = int32(before) + int32(row)
			}
		}
	}
	theirs := l.whole.Exceptions()
	for row, partner := range l.found {
		if partner < 0 {
			l.misses++
		} else if theirs != nil {
			for _, exception := range theirs[partner] {
				exceptions.add(row, exception)
			}
		}
	}
}

// finish takes the number of the row set's rows.
func (l *lookup) finish(log *slog.Logger, rows int64) error {
	if l.index == nil && rows != int64(l.whole.Len()) {
		return &sdk.Failure{Place: sdk.At("match", l.handle), Code: codeBadInput, Message: fmt.Sprintf(
			"%q is matched by position, but has %d rows for the row set's %d, so they may not line up; match by a key, "+
				"or to pair as many as there are, take the cell in merge with inputs().prop(%[1]q).rows().at(rowIndex())", l.handle, l.whole.Len(), rows)}
	}
	if l.misses > 0 {
		log.Info(fmt.Sprintf("%d of %d rows have no match in %q", l.misses, rows, l.handle))
	}
	return nil
}
