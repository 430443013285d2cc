package cell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/weft/weft/sdk/table"
)

// Reading is what a column's cells come to in one spelling.
type Reading struct {
	*Spelling
	// Kinds has [Long] only for a number that a float would change.
	Kinds   Kinds
	Misfits int64
	// Example is the first cell that the spelling changes, or the first of those that has a point or a comma.
	Example string

	clues
	known, wasNumber bool   // an earlier run proved the spelling, or had numbers in the column
	sum              uint64 // is the same for readings that agree on every cell
}

// Readings returns an empty reading for each spelling.
func Readings(spellings []*Spelling) []Reading {
	readings := make([]Reading, len(spellings))
	for i, s := range spellings {
		readings[i].Spelling = s
	}
	return readings
}

// See adds a cell that is not null, of a column whose type is Null unless the user gave one.
func (r *Reading) See(text string, typ table.Type) {
	if typ != table.Null {
		text = strings.TrimSpace(text)
	}
	plain, ok := r.rewrite(text)
	kinds := Classify(plain)
	switch {
	case typ != table.Null && ok:
		_, ok = Parse(plain, typ)
	case typ == table.Float:
		_, ok = r.Parse(text, typ)
	case r.decimal != "":
		ok = ok && kinds&(numbers|Empty) != 0
	default:
		ok = ok && kinds&Text == 0
	}
	if !ok {
		r.Misfits++
		return
	}
	if kinds&Long != 0 && SurvivesAsFloat(plain) {
		kinds &^= Long
	}
	if plain != text && r.isBetterExample(text) {
		r.Example = strings.Clone(text)
	}
	r.Kinds |= kinds
	r.sum += xxh3.HashStringSeed(strings.TrimPrefix(plain, "+"), xxh3.HashString(text))
}

func (r *Reading) isBetterExample(text string) bool {
	return r.Example == "" || (r.IsNumber() && !strings.ContainsAny(r.Example, ".,") && strings.ContainsAny(text, ".,"))
}

// rewrite is [Spelling.Rewrite] that notes a number's clues.
func (r *Reading) rewrite(text string) (string, bool) {
	if !r.IsNumber() || text == "" {
		return r.Rewrite(text)
	}
	n, ok := r.readNumber(text)
	if !ok {
		return text, false
	}
	r.add(n.clues(r.Spelling))
	return n.plain(), true
}

// SeeNumber adds a cell that is stored as a number, and so fits every spelling.
func (r *Reading) SeeNumber(v table.Value, isPercent bool) {
	r.seen |= noOddMinus
	if !isPercent && v.Float() != 0 {
		r.seen |= notPercent
	}
	if v.Type() == table.Int && v.Int() > -1000 && v.Int() < 1000 {
		r.seen |= smallWhole
	}
}

// Add takes in the reading of later cells.
func (r *Reading) Add(later Reading) {
	if r.isBetterExample(later.Example) {
		r.Example = later.Example
	}
	r.Kinds, r.Misfits, r.sum = r.Kinds|later.Kinds, r.Misfits+later.Misfits, r.sum+later.sum
	r.add(later.clues)
}

// Fitting returns the readings that fit every cell and differ in some. Two are a doubt that [Signs.Prefer] or the user
// must settle, unless one is known, from what [Proven] gave on an earlier day.
func (r Rules) Fitting(readings []Reading, known table.Field) (fitting []Reading) {
	for _, reading := range readings {
		if reading.Misfits == 0 && reading.Spelling != Plain && (reading.Example != "" || reading.IsNumber()) && reading.String() == known.Spelling {
			reading.known = true
			return []Reading{reading}
		}
	}
	for _, reading := range readings {
		reading.wasNumber = known.Type.IsNumber()
		switch {
		case reading.Misfits > 0:
		case reading.given && reading.Example != "":
			return []Reading{reading}
		case reading.Spelling == Plain && r.numbers != nil && reading.Kinds&numbers != 0:
		case reading.lastResort && len(fitting) > 0:
		case !slices.ContainsFunc(fitting, func(other Reading) bool { return other.sum == reading.sum }):
			fitting = append(fitting, reading)
		}
	}
	return fitting
}

// Proven names the spelling that the cells leave no doubt of, if there is one. 03/03/2026 proves none.
func Proven(readings []Reading) (name string) {
	for _, reading := range readings {
		switch {
		case reading.Misfits > 0:
		case reading.Spelling == Plain, name != "" && name != reading.String():
			return ""
		default:
			name = reading.String()
		}
	}
	return name
}

// Doubt words the failure for a column with two readings.
func Doubt(column string, a, b Reading) string {
	return fmt.Sprintf(`column %q has two readings, as in %s; set %s or %s, or types = { %[1]q = "text" }`, column, max(a.Example, b.Example), a.setting(), b.setting())
}

func (r *Reading) setting() string {
	if r.decimal == "." && r.has(hasGroups) {
		return fmt.Sprintf("thousandsMark = %q", r.thousands)
	}
	return r.String()
}

// MixedUnits words the failure for a column that must be numbers, and whose cells cannot be added up. It is empty for any other.
func (r *Reading) MixedUnits(column string) string {
	if r.Misfits > 0 || !r.mixesUnits() {
		return ""
	}
	return fmt.Sprintf("column %q has amounts in %s and in %s, which as numbers could not be told apart; read it as text, and split it with a formula",
		column, r.unit.symbol, cmp.Or(r.otherUnit, "no unit"))
}

// Nearest returns the reading with the fewest misfits, which are then the cells that are really at fault.
func Nearest(readings []Reading) Reading {
	return slices.MinFunc(readings, func(a, b Reading) int { return cmp.Compare(a.Misfits, b.Misfits) })
}
