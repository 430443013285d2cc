package cell

import (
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
	// Example is the first cell that the spelling changes.
	Example string

	sure bool   // a cell has a fraction or a no-break space, as only a number would
	sum  uint64 // is the same for readings that agree on every cell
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
	plain, ok := r.Rewrite(text)
	kinds := Classify(plain)
	switch {
	case typ != table.Null && ok:
		_, ok = Parse(plain, typ)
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
	if r.Example == "" && plain != text {
		r.Example = strings.Clone(text)
	}
	r.Kinds |= kinds
	r.sure = r.sure || strings.Contains(plain, ".") || strings.ContainsAny(text, "\u00a0\u202f")
	r.sum += xxh3.HashStringSeed(plain, xxh3.HashString(text))
}

// Add takes in the reading of later cells.
func (r *Reading) Add(later Reading) {
	if r.Example == "" {
		r.Example = later.Example
	}
	r.Kinds, r.Misfits, r.sum = r.Kinds|later.Kinds, r.Misfits+later.Misfits, r.sum+later.sum
	r.sure = r.sure || later.sure
}

// Fitting returns the readings that fit every cell and differ in some. Two are a doubt that the user must settle,
// unless one is known, from what [Proven] gave on an earlier day.
func (r Rules) Fitting(readings []Reading, known string) (fitting []Reading) {
	for _, reading := range readings {
		if reading.Misfits == 0 && reading.Spelling != Plain && reading.Example != "" && reading.String() == known {
			reading.sure = true
			return []Reading{reading}
		}
	}
	for _, reading := range readings {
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

// Convinces reports whether the only fitting reading is reason enough not to leave the column as text.
func (r Reading) Convinces() bool { return !r.rival && (r.sure || !r.needsProof) }
