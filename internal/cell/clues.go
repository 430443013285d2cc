package cell

import (
	"cmp"
	"strings"
)

// clue is a set of things that cells show, for or against their being numbers in a spelling.
type clue uint16

const (
	onlyAnAmount clue = 1 << iota // nothing else is written so: $5, 1,234.50, (7.25)
	hasFraction
	noPair       // a decimal comma that cannot well part two items of a list, as in 3,05 and -1,5
	falls        // one that would part two items out of order, as in 12,5
	notTwoPlaces // a cell has more or fewer places than money
	hasGroups
	noList     // groups that are unlike a list of codes or a phone number, as in 1,234 and 250,000
	manyGroups // as in 1.234.567, which could also be an id
	smallWhole // a whole number below 1000
	oddMinus   // brackets or a trailing minus
	noOddMinus // a cell is without those
	unusual    // a plus, spaces around it, or a currency in letters
	notPercent // a cell other than 0 has no percent sign
)

// clues are what a column's cells say of a reading as numbers.
type clues struct {
	seen              clue
	unit              unit // the first
	otherUnit         string
	shortest, longest int   // whole parts, in digits
	wholes, fractions int64 // how many cells are each
}

func (c *clues) has(some clue) bool { return c.seen&some != 0 }

func (c *clues) add(later clues) {
	c.seen, c.longest, c.otherUnit = c.seen|later.seen, max(c.longest, later.longest), cmp.Or(c.otherUnit, later.otherUnit)
	c.wholes, c.fractions = c.wholes+later.wholes, c.fractions+later.fractions
	if c.shortest == 0 || (later.shortest > 0 && later.shortest < c.shortest) {
		c.shortest = later.shortest
	}
	switch symbol := later.unit.symbol; {
	case symbol == "" || symbol == c.unit.symbol:
	case c.unit.symbol == "":
		c.unit = later.unit
		c.unit.symbol = strings.Clone(symbol)
	case c.otherUnit == "":
		c.otherUnit = strings.Clone(symbol)
	}
}

// mixesUnits reports whether adding the cells up would make no sense.
func (c *clues) mixesUnits() bool {
	return c.otherUnit != "" || (c.unit.symbol == percent && c.has(notPercent))
}

// mayBePair reports whether the digits around a comma could be two items of a list.
func (n *number) mayBePair() bool {
	first, second := n.whole, n.fraction
	isPadded := len(second) > 1 && (first == "0" || second[0] == '0')
	return n.sign == unsigned && n.exponent == "" && first != "" && !isPadded && len(second)-len(first) < 3
}

func (n *number) clues(s *Spelling) clues {
	c := clues{unit: n.unit, shortest: len(n.whole), longest: len(n.whole)}
	note := func(found clue, is bool) {
		if is {
			c.seen |= found
		}
	}
	places, grouped, isOdd := len(n.fraction), n.groups > 1, n.sign >= trailingMinus
	// A phone number may be +1.5551234567, but has no cents.
	hasCents := places == 2 || (places == 1 && n.sign == plus)
	note(onlyAnAmount, n.sign == typographicMinus || (grouped && places > 0) || (isOdd && (grouped || places > 1)) ||
		(n.unit.symbol != "" && (hasCents || grouped || n.unit.isSign())) || (n.sign == plus && hasCents) ||
		(grouped && (s.thousands == "'" || strings.ContainsAny(n.digits, "\u00a0\u202f\u2009"))))
	note(hasFraction, places > 0)
	c.wholes = 1
	if places > 0 {
		c.wholes, c.fractions = 0, 1
		note(noPair, !n.mayBePair())
		note(falls, len(n.whole) > places || (len(n.whole) == places && n.whole > n.fraction) || (n.whole == "0" && n.fraction == "5"))
	}
	note(notTwoPlaces, places != 2)
	note(hasGroups, grouped)
	if grouped {
		isShort := n.lead < 3 && (s.thousands == "," || n.groups == 2)
		note(noList, n.sign == minus || (n.sign == unsigned && (isShort || strings.HasSuffix(n.whole, "000"))))
		// Four groups may be an IP address.
		note(manyGroups, n.sign == unsigned && n.lead < 3 && n.groups > 2 && (n.groups != 4 || s.thousands != "."))
	}
	note(smallWhole, places == 0 && len(n.whole) <= 3)
	note(oddMinus, isOdd)
	note(noOddMinus, !isOdd)
	note(unusual, n.sign == plus || n.padded || n.unit.symbol != "")
	note(notPercent, n.unit.symbol != percent && strings.Trim(n.digits, "0.,") != "")
	return c
}

// Signs are what a table as a whole says of its numbers.
type Signs struct {
	Delimiter byte // 0 in a workbook
	// Some column surely has decimal points, or decimal commas, or only may have the latter.
	Points, Commas, MaybeCommas bool
}

// See takes in the readings of a column.
func (s *Signs) See(readings []Reading) {
	var points, commas *Reading
	for i := range readings {
		switch r := &readings[i]; {
		case r.Misfits > 0:
		case r.decimal == ".", r.Spelling == Plain:
			points = cmp.Or(points, r)
		case r.decimal == ",":
			commas = cmp.Or(commas, r)
		}
	}
	switch {
	case points != nil && commas == nil && points.Spelling != Plain:
		s.Points = s.Points || (points.has(hasFraction|hasGroups) && points.thousands != " " && points.Convinces(*s))
	case points == nil && commas != nil && commas.Convinces(*s):
		s.Commas = s.Commas || commas.has(hasFraction|hasGroups)
	case points == nil && commas != nil:
		s.MaybeCommas = s.MaybeCommas || commas.has(hasFraction)
	}
}

// Convinces reports whether a reading that fits is reason enough not to leave the column as text.
func (r Reading) Convinces(signs Signs) bool {
	switch {
	case r.decimal == "":
		return true
	case r.mixesUnits():
		return false
	case r.known, r.has(onlyAnAmount):
		return true
	case r.decimal == "," && r.has(hasFraction):
		// Most lists are in order, and have one item.
		unlikeLists := r.has(noPair|hasGroups) || !r.has(notTwoPlaces) || (r.has(falls) && r.fractions >= r.wholes)
		return unlikeLists || r.marksGiven || signs.Delimiter == ';' || (signs.Commas && !signs.Points)
	case r.has(hasGroups):
		// Ids and phone numbers are all of about one length.
		return r.groupsGiven || r.has(noList) || (r.has(manyGroups) && r.longest-r.shortest > 2)
	case r.has(unusual):
		return false
	case r.has(oddMinus):
		// Alone, (7) is a footnote and (212) an area code. Among years, (2019) is one too.
		return r.wasNumber || (r.has(noOddMinus) && (r.shortest != 4 || r.longest != 4))
	}
	return true
}

// Prefer narrows the two readings of a column whose only marks are like those in 12.500 or 12,500, if the rest of the
// table leaves little doubt. If the cells may as well be lists, and need not be numbers, it returns none.
func (s Signs) Prefer(fitting []Reading, mustBeNumbers bool) []Reading {
	if len(fitting) != 2 || fitting[0].IsDate() || fitting[1].IsDate() {
		return fitting
	}
	asFraction, asThousands := fitting[:1], fitting[1:]
	if fitting[0].has(hasGroups) {
		asFraction, asThousands = asThousands, asFraction
	}
	grouped := asThousands[0]
	onlyCommas, noCommas := s.Commas && !s.Points, s.Delimiter != ';' && !s.Commas && (s.Points || !s.MaybeCommas)
	// A column of fractions that drops the places of 980 would drop the zeros of 12.500 too, and so have other lengths.
	hasSmall := grouped.has(smallWhole)
	inPoints := s.Points || grouped.unit.goesWithPoints()
	switch isPoint := grouped.thousands == "."; {
	case isPoint && noCommas && (inPoints || grouped.unit.symbol == "" || grouped.unit.symbol == percent):
		return asFraction
	case isPoint && onlyCommas && hasSmall && grouped.unit.symbol != percent:
		return asThousands
	case isPoint:
	case s.Delimiter == ';' && !inPoints:
		return asFraction
	case s.Delimiter != ';' && !mustBeNumbers && !grouped.Convinces(s):
		return nil
	case grouped.unit.goesWithPoints() && !s.Commas:
		return asThousands
	case onlyCommas && !inPoints:
		return asFraction
	case noCommas && (s.Points || (grouped.unit.symbol == "" && (s.Delimiter == ',' || hasSmall))):
		return asThousands
	}
	return fitting
}
