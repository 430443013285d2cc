package cell

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/internal/strftime"
	"github.com/weft/weft/sdk/table"
)

// Spelling is one way to write numbers or dates. It turns a cell into the plain text that [Classify] and [Parse] take.
type Spelling struct {
	decimal, thousands string
	// marksGiven means that the user chose the decimal mark, and groupsGiven that digits in groups need no further proof.
	marksGiven, groupsGiven bool

	pattern string
	layouts []*strftime.Layout // the date alone, then with each way to write a time
	given   bool

	lastResort bool // it casts no doubt on another reading
}

// Plain is the spelling that needs no change.
var Plain = &Spelling{}

// usualNumbers have the commoner thousands mark first, for each decimal mark.
var usualNumbers = []*Spelling{
	{decimal: ".", thousands: ","}, {decimal: ".", thousands: " "}, {decimal: ".", thousands: "'"},
	{decimal: ",", thousands: "."}, {decimal: ",", thousands: " "},
}

// usualDates have four digits for the year, since with two even its place is in doubt.
var usualDates = sync.OnceValue(func() (all []*Spelling) {
	for _, pattern := range []string{
		"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%m.%d.%Y", "%Y/%m/%d", "%Y.%m.%d",
		"%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y", "%b %d %Y",
	} {
		spelling := dateSpelling(pattern)
		spelling.lastResort = pattern == "%m.%d.%Y" // countries that write points put the day first
		all = append(all, spelling)
	}
	return all
})

func numberSpelling(decimal, thousands string) *Spelling {
	return &Spelling{decimal: decimal, thousands: thousands, marksGiven: true, groupsGiven: true}
}

// numberSpellings returns the usual ones with a decimal mark that the user gave.
func numberSpellings(decimal string) (all []*Spelling) {
	for _, usual := range usualNumbers {
		if usual.decimal == decimal {
			all = append(all, &Spelling{decimal: decimal, thousands: usual.thousands, marksGiven: true, groupsGiven: usual.thousands == "."})
		}
	}
	return all
}

// dateSpelling takes a pattern that compiles.
func dateSpelling(pattern string) *Spelling {
	s := &Spelling{pattern: pattern}
	add := func(more string) {
		if layout, err := strftime.Compile(pattern + more); err == nil {
			s.layouts = append(s.layouts, layout)
		}
	}
	add("")
	clocks := []string{""}
	if !s.layouts[0].HasTime() {
		clocks = []string{" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f"}
	}
	for _, zone := range []string{"", " %z", " %Z"} {
		for _, clock := range clocks {
			if clock+zone != "" && (zone == "" || !s.layouts[0].HasZone()) {
				add(clock + zone)
			}
		}
	}
	return s
}

// IsDate reports whether it spells dates.
func (s *Spelling) IsDate() bool { return s.pattern != "" }

// IsNumber reports whether it spells numbers other than plain ones.
func (s *Spelling) IsNumber() bool { return s.decimal != "" }

// String returns the setting that chooses the spelling.
func (s *Spelling) String() string {
	switch {
	case s.IsDate():
		return fmt.Sprintf("dateFormat = %q", s.pattern)
	case s == Plain:
		return `decimalMark = "."`
	}
	return fmt.Sprintf("decimalMark = %q", s.decimal)
}

// Rewrite returns a cell in plain form, or false if it is not in this spelling.
func (s *Spelling) Rewrite(text string) (string, bool) {
	switch {
	case s == Plain || text == "":
		return text, true
	case s.IsDate():
		return s.rewriteDate(text)
	}
	n, ok := s.readNumber(text)
	return n.plain(), ok
}

// Parse is [Parse] for a cell in this spelling.
func (s *Spelling) Parse(text string, typ table.Type) (table.Value, bool) {
	plain, ok := s.Rewrite(strings.TrimSpace(text))
	if !ok {
		// A float such as NaN has no marks.
		value, isFloat := Parse(text, typ)
		return value, isFloat && typ == table.Float && !strings.ContainsAny(text, ".,")
	}
	return Parse(plain, typ)
}

func (s *Spelling) rewriteDate(text string) (string, bool) {
	for _, layout := range s.layouts {
		t, ok := layout.Parse(text, time.UTC)
		// Unless the user has said so, 10-12-0345 is likelier a code than a date.
		if ok && t.Nanosecond()%1000 == 0 && (s.given || t.Year() == 9999 || (t.Year() >= 1600 && t.Year() < 2400)) {
			switch {
			case layout.HasZone():
				return t.UTC().Format(time.RFC3339Nano), true
			case layout.HasTime():
				return table.DatetimeValue(t).String(), true
			}
			return t.Format(time.DateOnly), true
		}
		if !strings.Contains(text, ":") {
			break
		}
	}
	return "", false
}

// Spellings returns those that a column may be in. The type is Null unless the user gave one.
func (r Rules) Spellings(typ table.Type) []*Spelling {
	numbers, dates := r.numbers, []*Spelling{r.dates}
	if r.dates == nil {
		dates = usualDates()
	}
	if numbers == nil {
		numbers = usualNumbers
	}
	switch plain := []*Spelling{Plain}; {
	case typ == table.Null:
		return slices.Concat(plain, numbers, dates)
	case typ.IsNumber() && r.numbers != nil:
		return numbers
	case typ.IsNumber():
		return slices.Concat(plain, numbers)
	case typ.IsTime():
		return slices.Concat(plain, dates)
	}
	return nil
}

// HasNotation reports whether the user has said how numbers or dates are written.
func (r Rules) HasNotation() bool { return r.numbers != nil || r.dates != nil }

// HasDateFormat reports whether the user has said how dates are written.
func (r Rules) HasDateFormat() bool { return r.dates != nil }

// MayBeSpelled reports whether a cell that is no plain number or date could be one in another spelling.
func (r Rules) MayBeSpelled(text string) bool {
	if r.MayBeAmount(text) {
		return true
	}
	dates := []*Spelling{r.dates}
	if r.dates == nil {
		dates = usualDates()
	}
	return len(text) < longestSpelled && strings.ContainsAny(text, "0123456789") && (Classify(text)&Text == 0 || slices.ContainsFunc(dates, func(s *Spelling) bool {
		plain, ok := s.Rewrite(text)
		return ok && Classify(plain)&Text == 0
	}))
}

const longestSpelled = 100

// MayBeAmount reports whether a cell is a number in some spelling.
func (r Rules) MayBeAmount(text string) bool {
	if len(text) >= longestSpelled {
		return false
	}
	if _, ok := splitAmount(text); !ok {
		return false
	}
	numbers := r.numbers
	if numbers == nil {
		numbers = usualNumbers
	}
	return slices.ContainsFunc(numbers, func(s *Spelling) bool {
		n, ok := s.readNumber(text)
		return ok && Classify(n.plain())&Text == 0
	})
}
