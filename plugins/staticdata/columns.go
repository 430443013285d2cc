package staticdata

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type column struct {
	Name        string `required:"true" help:"Its name in the rows."`
	Type        string `enum:"text,int,decimal,float,bool,date,datetime,timestamp" help:"What its cells are read as. By default, as they are written."`
	DateOrder   string `enum:"ymd,dmy,mdy" default:"ymd" help:"The order of the day, the month and the year in a text such as 03/04/2026."`
	DecimalMark string `default:"." help:"The mark before the fraction in a text such as 1.234,50: a point or a comma."`
}

// declared returns the columns, and the rows with their cells read as those columns' types.
func (s *settings) declared() (schema table.Schema, rows []table.Record, _ *sdk.Problem) {
	rules, positions := make([]cell.Rules, len(s.Columns)), map[string]int{}
	for i, c := range s.Columns {
		var problems []sdk.Problem
		rules[i], problems = cell.Notation{DecimalMark: c.DecimalMark}.Rules()
		if _, repeats := positions[c.Name]; repeats {
			problems = append(problems, sdk.Problem{Message: fmt.Sprintf("two columns are named %q", c.Name)})
		}
		if len(problems) > 0 {
			return nil, nil, &sdk.Problem{Place: sdk.At("columns", strconv.Itoa(i)), Message: problems[0].Message}
		}
		typ, _ := table.ParseType(c.Type) // none leaves it null
		schema, positions[c.Name] = append(schema, table.Field{Name: c.Name, Type: typ}), i
	}
	for i, row := range *s.Rows {
		row = slices.Clone(row)
		for j, field := range row {
			at, isDeclared := positions[field.Name]
			if !isDeclared {
				continue
			}
			value, err := s.Columns[at].read(field.Value, schema[at].Type, rules[at])
			if err != nil {
				return nil, nil, &sdk.Problem{Place: sdk.At("rows", strconv.Itoa(i), field.Name), Message: fmt.Sprintf("row %d: %v", i+1, err)}
			}
			row[j].Value = value
		}
		rows = append(rows, row)
	}
	return schema, rows, nil
}

var (
	yearFirst = regexp.MustCompile(`^(\d{4})[./-](\d\d?)[./-](\d\d?)(?:[ T](\d\d?)(:.*))?$`)
	yearLast  = regexp.MustCompile(`^(\d\d?)[./-](\d\d?)[./-](\d{4})(?:[ T](\d\d?)(:.*))?$`)
)

func (c column) read(v table.Value, typ table.Type, rules cell.Rules) (table.Value, error) {
	if v.Type() != table.Text || !typ.IsTime() {
		return rules.Convert(v, c.Name, typ)
	}
	text := strings.TrimSpace(v.Text())
	parts := yearFirst.FindStringSubmatch(text)
	if last := yearLast.FindStringSubmatch(text); last != nil && c.DateOrder == "dmy" {
		parts = []string{text, last[3], last[2], last[1], last[4], last[5]}
	} else if last != nil && c.DateOrder == "mdy" {
		parts = []string{text, last[3], last[1], last[2], last[4], last[5]}
	}
	if parts != nil {
		text = fmt.Sprintf("%s-%02s-%02s", parts[1], parts[2], parts[3])
		if parts[4] != "" {
			text += fmt.Sprintf(" %02s%s", parts[4], parts[5])
		}
	}
	value, fits := rules.Parse(text, typ)
	if !fits {
		return v, fmt.Errorf("column %q: %.40q is no %s in the order %s, with a year of four digits", c.Name, v.Text(), typ, c.DateOrder)
	}
	return value, nil
}
