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
	// needsProof is set where digits in groups are not enough, since they could be a phone number or an address.
	needsProof bool

	pattern string
	layouts []*strftime.Layout // the date alone, then with each way to write a time
	given   bool

	// A rival never gives a column its type, but casts doubt on another reading. A last resort casts none.
	rival, lastResort bool
}

// Plain is the spelling that needs no change.
var Plain = &Spelling{}

var (
	commaAndPoints = &Spelling{decimal: ",", thousands: ".", needsProof: true}
	commaAndSpaces = &Spelling{decimal: ",", thousands: " ", needsProof: true}
	pointAndCommas = &Spelling{decimal: ".", thousands: ",", rival: true}
)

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
	return &Spelling{decimal: decimal, thousands: thousands}
}

// dateSpelling takes a pattern that compiles.
func dateSpelling(pattern string) *Spelling {
	s := &Spelling{pattern: pattern}
	for _, clock := range []string{"", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p", " %H:%M:%S.%f", " %H:%M:%S %z", " %H:%M:%S.%f %z"} {
		if layout, err := strftime.Compile(pattern + clock); err == nil && (clock == "" || !s.layouts[0].HasTime()) {
			s.layouts = append(s.layouts, layout)
		}
	}
	return s
}

// IsDate reports whether it spells dates.
func (s *Spelling) IsDate() bool { return s.pattern != "" }

// String returns the setting that chooses the spelling.
func (s *Spelling) String() string {
	switch {
	case s.IsDate():
		return fmt.Sprintf("dateFormat = %q", s.pattern)
	case s == Plain:
		return `decimalMark = "."`
	case s.rival:
		return fmt.Sprintf("thousandsMark = %q", s.thousands)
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
	return s.rewriteNumber(text)
}

// Parse is [Parse] for a cell in this spelling.
func (s *Spelling) Parse(text string, typ table.Type) (table.Value, bool) {
	plain, ok := s.Rewrite(strings.TrimSpace(text))
	if !ok {
		return table.Value{}, false
	}
	return Parse(plain, typ)
}

var lookalikes = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

func (s *Spelling) rewriteNumber(text string) (string, bool) {
	if s.thousands == " " || s.thousands == "'" {
		text = lookalikes.Replace(text)
	}
	whole, fraction, hasFraction := strings.Cut(text, s.decimal)
	if s.thousands != "" && strings.Contains(whole, s.thousands) {
		groups := strings.Split(strings.TrimLeft(whole, "+-"), s.thousands)
		for i, group := range groups {
			if size := len(group); countDigits(group) != size || size == 0 || size > 3 || (i > 0 && size < 3) || groups[0][0] == '0' {
				return "", false
			}
		}
		whole = strings.ReplaceAll(whole, s.thousands, "")
	}
	if strings.Contains(whole, ".") {
		return "", false
	}
	if hasFraction {
		whole += "." + fraction
	}
	return whole, true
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

// Signs are what a file as a whole says of its numbers.
type Signs struct {
	Semicolons bool // between its fields, as where decimal commas are written
	Points     bool // some column surely has decimal points
}

// Spellings returns those that a column may be in. The type is Null unless the user gave one.
func (r Rules) Spellings(typ table.Type, signs Signs) []*Spelling {
	numbers, dates := r.numbers, []*Spelling{r.dates}
	if r.dates == nil {
		dates = usualDates()
	}
	if numbers == nil && signs.Semicolons {
		if numbers = []*Spelling{commaAndPoints, commaAndSpaces}; signs.Points {
			numbers = append(numbers, pointAndCommas)
		}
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
func (r Rules) MayBeSpelled(text string, signs Signs) bool {
	return len(text) < 100 && strings.ContainsAny(text, "0123456789") && slices.ContainsFunc(r.Spellings(table.Null, signs), func(s *Spelling) bool {
		plain, ok := s.Rewrite(text)
		return ok && Classify(plain)&Text == 0
	})
}
