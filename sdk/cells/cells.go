// Package cells gives text its types by the rules of weft's own sources, so that a plugin reads 007, 1E5 or 2026-03-25
// as load-file would. Numbers have a decimal point and no thousands marks, and dates are ISO 8601.
package cells

import (
	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk/table"
)

// Typer finds the type that holds every cell of a column and loses nothing. The zero Typer has seen no cell.
type Typer struct{ kinds cell.Kinds }

// Add takes in a cell that is not null.
func (t *Typer) Add(text string) {
	kinds := cell.Classify(text)
	if kinds&cell.Long != 0 && cell.SurvivesAsFloat(text) {
		kinds &^= cell.Long
	}
	t.kinds |= kinds
}

// Type returns a type as which [Parse] reads every cell so far. It is Null before the first.
func (t *Typer) Type() table.Type {
	const zonedAndNot = cell.Datetime | cell.Timestamp
	typ := t.kinds.Type()
	if (typ == table.Float && t.kinds&cell.Long != 0) || t.kinds&zonedAndNot == zonedAndNot {
		return table.Text
	}
	return typ
}

// Parse reads a cell as a type other than a list, and reports whether it fits. Since the type is given, it also takes
// spellings such as 007, +1 and yes. A blank cell is null unless the type is text. A text value shares the memory of text.
func Parse(text string, typ table.Type) (table.Value, bool) { return cell.Parse(text, typ) }

// Convert gives a value another type, as a formula's toInt, toDate and the like do.
func Convert(v table.Value, typ table.Type) (table.Value, error) { return convert.To(v, typ) }
