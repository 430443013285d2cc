package cell

import (
	"maps"
	"slices"

	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Rules are what the user has said about a table's cells.
type Rules struct {
	Types map[string]table.Type // by column name
	Nulls []string              // the texts that mean null
	Clock zone.Clock            // for times without a zone, if it has one
	// Shape is the columns of the last successful run, which settle what the cells leave open.
	Shape table.Schema
	// Elsewhere are columns that Types may name although the file lacks them.
	Elsewhere table.Schema
	// NullFill lets each of two files have a column that the other lacks.
	NullFill bool

	// From a [Notation]; nil where the spelling is left to be detected.
	numbers []*Spelling
	dates   *Spelling
}

// GivenTypes returns the type that the user gave to each of the columns, or Null. A name that matches no column is
// a failure, unless there are no columns at all.
func (r Rules) GivenTypes(columns table.Schema) ([]table.Type, error) {
	types, namedBy := make([]table.Type, len(columns)), map[int]string{}
	for _, name := range slices.Sorted(maps.Keys(r.Types)) {
		at, err := columns.Lookup(name)
		if at < 0 && r.Elsewhere.Find(name) >= 0 {
			continue
		}
		var failure *sdk.Failure
		if other, taken := namedBy[at]; err != nil {
			failure = sdk.Failf("badInput", "types: %v", err)
		} else if taken {
			failure = sdk.Failf("badInput", "types: %q and %q are the same column; remove one", other, name)
		}
		if failure != nil {
			failure.Place = sdk.At("types", name)
			return nil, failure
		}
		if at >= 0 {
			types[at], namedBy[at] = r.Types[name], name
		}
	}
	return types, nil
}

// Combine adds a file's columns to those of the files before it, and returns the position of each among them all.
func Combine(before, columns table.Schema) (all table.Schema, positions []int) {
	all, positions = before, before.Match(columns)
	for i, at := range positions {
		if at < 0 {
			positions[i], all = len(all), append(all, columns[i])
		}
	}
	return all, positions
}

// Known returns each of the columns as the last successful run had it, or else a zero field.
func (r Rules) Known(columns table.Schema) table.Schema {
	known := make(table.Schema, len(columns))
	for i, at := range r.Shape.Match(columns) {
		if at >= 0 {
			known[i] = r.Shape[at]
		}
	}
	return known
}
