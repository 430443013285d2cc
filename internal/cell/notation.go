package cell

import (
	"fmt"
	"slices"

	"github.com/weft/weft/internal/strftime"
	"github.com/weft/weft/sdk"
)

// Notation is the settings that say how numbers and dates are written. Nodes embed it in their own.
type Notation struct {
	DecimalMark   string `help:"The mark before a number's fraction, a point or a comma. By default it is detected."`
	ThousandsMark string `help:"The mark between a number's thousands: a point, comma, space or apostrophe."`
	DateFormat    string `help:"How dates are written, as a strftime pattern such as %d/%m/%Y. By default it is detected."`
}

// Rules returns the rules that follow from the settings, and what is wrong with them.
func (n Notation) Rules() (rules Rules, problems []sdk.Problem) {
	refuse := func(setting, format string, args ...any) {
		problems = append(problems, sdk.Problem{Place: sdk.At(setting), Message: fmt.Sprintf(format, args...)})
	}
	switch {
	case !slices.Contains([]string{"", ".", ","}, n.DecimalMark):
		refuse("decimalMark", `decimalMark must be "." or ","`)
	case !slices.Contains([]string{"", ".", ",", " ", "'"}, n.ThousandsMark):
		refuse("thousandsMark", `thousandsMark must be ".", ",", " " or "'"`)
	case n.ThousandsMark != "" && n.ThousandsMark == n.DecimalMark:
		refuse("thousandsMark", "thousandsMark and decimalMark are both %q", n.DecimalMark)
	case n.ThousandsMark != "" && n.DecimalMark == "":
		for _, mark := range []string{".", ","} {
			if mark != n.ThousandsMark {
				rules.numbers = append(rules.numbers, numberSpelling(mark, n.ThousandsMark))
			}
		}
	case n.ThousandsMark != "":
		rules.numbers = []*Spelling{numberSpelling(n.DecimalMark, n.ThousandsMark)}
	case n.DecimalMark != "":
		rules.numbers = numberSpellings(n.DecimalMark)
	}
	if n.DateFormat != "" {
		layout, err := strftime.Compile(n.DateFormat)
		if err == nil {
			err = layout.CanParse()
		}
		if err != nil {
			refuse("dateFormat", "%v", err)
		} else {
			rules.dates = dateSpelling(n.DateFormat)
			rules.dates.given = true
		}
	}
	return rules, problems
}
