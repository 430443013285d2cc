package csv

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// share is one file's part of a column.
type share struct {
	*file
	at int
}

// findSpellings takes another pass over the columns that may hold numbers or dates such as 1,5 and 25.03.2026, and
// corrects their kinds. A file of plain values has no such column.
func (t *Table) findSpellings(ctx context.Context, kinds []cell.Kinds, given []table.Type, log *slog.Logger) error {
	shares := make([][]share, len(t.schema))
	for _, f := range t.files {
		f.spellings, f.readings = make([]*cell.Spelling, f.width), make([][]cell.Reading, f.width)
	}
	if err := t.trySpellings(ctx, t.doubtful(kinds, given), given, shares); err != nil {
		return err
	}
	// What those columns have shown may cast doubt on 2.155 in another.
	signs := t.signs()
	if err := t.trySpellings(ctx, t.groupedBesideCommas(signs, given, shares), given, shares); err != nil {
		return err
	}
	for target, parts := range shares {
		if parts != nil {
			var err error
			if kinds[target], err = t.choose(parts, target, given[target], signs); err != nil {
				return err
			}
		}
	}
	t.logSpellings(log)
	hasDates := slices.ContainsFunc(kinds, func(k cell.Kinds) bool { return k.Type().IsTime() })
	// A column with no cells today may be the one that it is for.
	isOpen := slices.ContainsFunc(kinds, func(k cell.Kinds) bool { return k&^cell.Empty == 0 })
	if t.rules.HasDateFormat() && !hasDates && !isOpen && !slices.ContainsFunc(given, table.Type.IsTime) {
		failure := sdk.Failf("badInput", "dateFormat fits no column; to see the first cell that it does not fit, give its column the type date in types")
		failure.Place = sdk.At("dateFormat")
		return failure
	}
	return nil
}

// trySpellings reads the chosen columns in every spelling, and notes the files that have cells in them.
func (t *Table) trySpellings(ctx context.Context, chosen []bool, given []table.Type, shares [][]share) error {
	for _, f := range t.files {
		types, columns := make([]table.Type, f.width), []int(nil)
		for at, target := range f.targets {
			if chosen[target] && f.kinds[at]&^cell.Empty != 0 {
				f.readings[at], types[at], columns = cell.Readings(t.rules.Spellings(given[target])), given[target], append(columns, at)
				shares[target] = append(shares[target], share{f, at})
			}
		}
		if columns == nil {
			continue
		}
		checksum, err := t.run(ctx, f, func(p pass) inorder.Worker { return newSpeller(p, types, columns) })
		if err != nil {
			return f.Locate(err)
		}
		if checksum != f.checksum {
			return f.Changed()
		}
	}
	return nil
}

func (t *Table) signs() map[*file]cell.Signs {
	all := map[*file]cell.Signs{}
	for _, f := range t.files {
		points := slices.ContainsFunc(f.kinds, func(k cell.Kinds) bool { return k&cell.Decimal != 0 && k.Type() == table.Decimal })
		signs := cell.Signs{Delimiter: f.Delimiter, Points: points}
		for _, readings := range f.readings {
			signs.See(readings)
		}
		all[f] = signs
	}
	return all
}

// isGrouped reports whether all the marks in a column are like the point in 12.500.
func (f *file) isGrouped(at int) bool {
	return f.kinds[at]&(cell.Grouped|cell.Decimal|cell.Text) == cell.Grouped
}

func (t *Table) groupedBesideCommas(signs map[*file]cell.Signs, given []table.Type, tried [][]share) []bool {
	chosen := make([]bool, len(t.schema))
	for _, f := range t.files {
		for at, target := range f.targets {
			isOpen := tried[target] == nil && (given[target] == table.Null || given[target].IsNumber())
			chosen[target] = chosen[target] || (isOpen && f.isGrouped(at) && (signs[f].Commas || signs[f].MaybeCommas))
		}
	}
	return chosen
}

func (t *Table) doubtful(kinds []cell.Kinds, given []table.Type) []bool {
	doubtful, words := make([]bool, len(t.schema)), make([]bool, len(t.schema))
	for _, f := range t.files {
		for at, target := range f.targets {
			grouped := f.isGrouped(at) && (f.Delimiter == ';' || t.known[target].Spelling != "")
			doubtful[target] = doubtful[target] || grouped || t.rules.HasNotation() || kinds[target]&cell.Text != 0
			words[target] = words[target] || f.words[at] != ""
		}
	}
	for target, typ := range given {
		spelled := typ.IsNumber() || typ.IsTime() || (typ == table.Null && !words[target])
		doubtful[target] = doubtful[target] && spelled
	}
	return doubtful
}

// choose settles the spelling of a column in each file, and returns the kinds of its cells.
func (t *Table) choose(parts []share, target int, given table.Type, signs map[*file]cell.Signs) (kinds cell.Kinds, _ error) {
	name, known := t.schema[target].Name, t.known[target]
	// Where one spelling fits every file, one file's 25/03/2026 explains another's 01/03/2026.
	var joint []cell.Reading
	for _, reading := range parts[0].readings[parts[0].at] {
		for _, part := range parts[1:] {
			own := part.readings[part.at]
			if at := slices.IndexFunc(own, func(r cell.Reading) bool { return r.Spelling == reading.Spelling }); at >= 0 {
				reading.Add(own[at])
			} else {
				reading.Misfits++
			}
		}
		joint = append(joint, reading)
	}
	t.schema[target].Spelling = cell.Proven(joint)
	joint = t.rules.Fitting(joint, known)
	fitting := make([][]cell.Reading, len(parts))
	for i, part := range parts {
		fitting[i] = joint
		if len(joint) == 0 {
			fitting[i] = t.rules.Fitting(part.readings[part.at], known)
		}
		if given != table.Null && len(fitting[i]) == 0 {
			fitting[i] = []cell.Reading{cell.Nearest(part.readings[part.at])}
		}
		fitting[i] = signs[part.file].Prefer(fitting[i], given != table.Null)
		if given == table.Null && !slices.ContainsFunc(fitting[i], func(r cell.Reading) bool { return r.Convinces(signs[part.file]) }) {
			part.noteWord()
			return cell.Text, nil
		}
	}
	all := fitting[0][0]
	for _, later := range fitting[1:] {
		all.Add(later[0])
	}
	if mixed := all.MixedUnits(name); mixed != "" && given == table.Null {
		return cell.Text, nil
	} else if mixed != "" {
		return 0, sdk.Failf("badInput", "%s: %s", parts[0].Name, mixed)
	}
	for i, part := range parts {
		if len(fitting[i]) > 1 {
			return 0, sdk.Failf("badInput", "%s: %s", part.Name, cell.Doubt(name, fitting[i][0], fitting[i][1]))
		}
		kinds |= fitting[i][0].Kinds
	}
	if given == table.Null && (kinds.Type() == table.Text || (kinds.Type() == table.Float && kinds&cell.Long != 0)) {
		return cell.Text, nil
	}
	for i, part := range parts {
		if reading := fitting[i][0]; reading.Spelling != cell.Plain && (reading.Example != "" || reading.Misfits > 0) {
			part.spellings[part.at] = reading.Spelling
		}
	}
	return kinds, nil
}

// noteWord keeps a cell to show why a column that looks like numbers is text.
func (s share) noteWord() {
	for _, reading := range s.readings[s.at] {
		if reading.IsNumber() && reading.Example != "" && s.words[s.at] == "" {
			s.words[s.at] = convert.Show(table.TextValue(reading.Example))
		}
	}
}

func (t *Table) logSpellings(log *slog.Logger) {
	for _, f := range t.files {
		var settings []string
		columns := map[string][]string{}
		for at, spelling := range f.spellings {
			if spelling == nil {
				continue
			}
			setting := spelling.String()
			if columns[setting] == nil {
				settings = append(settings, setting)
			}
			columns[setting] = append(columns[setting], f.columns[at].Name)
		}
		for _, setting := range settings {
			log.Info(fmt.Sprintf("%s: read %s with %s", f.Name, suggest.List(columns[setting]), setting))
		}
	}
}

// speller is a worker of the pass that tries each spelling on each cell.
type speller struct {
	pass
	types    []table.Type
	readings [][]cell.Reading // of the latest chunk
}

func newSpeller(p pass, types []table.Type, columns []int) *speller {
	s := &speller{pass: p, types: types, readings: make([][]cell.Reading, len(types))}
	for _, at := range columns {
		s.readings[at] = make([]cell.Reading, len(p.file.readings[at]))
		for i := range s.readings[at] {
			s.readings[at][i].Spelling = p.file.readings[at][i].Spelling
		}
	}
	return s
}

// maxMisfits is enough to tell a wrong spelling from the right one with a few bad cells.
const maxMisfits = 1000

func (s *speller) Work() error {
	if s.findRows(s.file) != nil {
		return s.file.Changed()
	}
	for at, readings := range s.readings {
		if len(readings) == 0 {
			continue
		}
		cells, allowed := s.column(at, s.rules.Nulls), int64(0)
		if s.types[at] != table.Null {
			allowed = maxMisfits
		}
		for i := range readings {
			for _, span := range cells {
				if readings[i].Misfits > allowed {
					break
				}
				if !span.isNull() {
					readings[i].See(s.cell(span), s.types[at])
				}
			}
		}
	}
	return nil
}

func (s *speller) Hand() error {
	for at, readings := range s.readings {
		for i, reading := range readings {
			s.file.readings[at][i].Add(reading)
			readings[i] = cell.Reading{Spelling: reading.Spelling}
		}
	}
	return nil
}

// respelled is [chunk.build] for cells in a spelling.
func (ch *chunk) respelled(cells []span, typ table.Type, spelling *cell.Spelling, rules *cell.Rules) (column *table.Column, misfit int) {
	if spelling.IsNumber() {
		return ch.amounts(cells, typ, spelling)
	}
	values := table.NewBuilder(typ, len(cells))
	for row, s := range cells {
		value, ok := rules.ParseIn(spelling, ch.cell(s), typ)
		if !ok {
			return nil, row
		}
		values.Append(value)
	}
	return values.Finish(), 0
}

func (ch *chunk) amounts(cells []span, typ table.Type, spelling *cell.Spelling) (column *table.Column, misfit int) {
	var formats cell.Formats
	values := table.NewBuilder(typ, len(cells))
	for row, s := range cells {
		value, style, ok := formats.Parse(spelling, ch.cell(s), typ, nil)
		if !ok {
			return nil, row
		}
		values.Append(value)
		values.SetStyle(style)
	}
	return values.Finish(), 0
}
