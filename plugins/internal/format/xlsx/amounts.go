package xlsx

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cell"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// typedAmounts turns the amounts that were typed as text into numbers. Only a whole column can tell whether its texts
// are amounts, so batches wait from the first text that may be one.
type typedAmounts struct {
	rules   cell.Rules
	emit    func(*table.Batch) error
	columns map[string]*amountColumn
	held    *sdk.Spool
	waits   bool
}

type amountColumn struct {
	given    table.Type
	readings []cell.Reading // of its texts; nil once a cell is no amount
	stored   cell.Reading   // of its numbers
	hasTexts bool
	tally    stray.Tally
	isLocal  bool   // some text is an amount that is not written plainly
	shown    string // a text that looks like a number or a date

	// What has been settled. The spelling is nil if the texts stay.
	spelling *cell.Spelling
	typ      table.Type
	traits   table.Traits
	formats  cell.Formats
}

func newTypedAmounts(rules cell.Rules, emit func(*table.Batch) error) *typedAmounts {
	return &typedAmounts{rules: rules, emit: emit, columns: map[string]*amountColumn{}, held: new(sdk.Spool)}
}

// convertCell is [cell.Rules.Convert], but leaves a text that some spelling makes the given number for [typedAmounts].
func convertCell(rules *cell.Rules, v table.Value, column string, typ table.Type) (table.Value, error) {
	fits := func(s *cell.Spelling) bool {
		number, ok := s.Parse(v.Text(), typ)
		return ok && !number.IsNull()
	}
	if typ.IsNumber() && v.Type() == table.Text && slices.ContainsFunc(rules.Spellings(typ), fits) {
		typ = table.Null
	}
	return rules.Convert(v, column, typ)
}

func (t *typedAmounts) add(batch *table.Batch) error {
	for at, field := range batch.Schema() {
		c := t.columns[field.Name]
		if c == nil {
			c = &amountColumn{given: t.rules.TypesOf(table.Schema{field})[0]}
			if c.given == table.Null || c.given.IsNumber() {
				c.readings = cell.Readings(slices.DeleteFunc(slices.Clone(t.rules.Spellings(c.given)), (*cell.Spelling).IsDate))
			}
			t.columns[field.Name] = c
		}
		c.see(batch.Column(at), &t.rules)
		t.waits = t.waits || (c.hasTexts && (c.readings != nil || c.isLocal))
	}
	if t.waits {
		return t.held.Write(batch)
	}
	return t.emit(batch)
}

func (c *amountColumn) see(cells *table.Column, rules *cell.Rules) {
	if c.given != table.Null && !c.given.IsNumber() {
		return
	}
	for row := range cells.Len() {
		switch v := cells.Value(row); {
		case v.IsNull():
		case v.Type().IsNumber():
			c.tally.Values++
			c.stored.SeeNumber(v, cells.Style(row) != nil && strings.Contains(cells.Style(row).NumberFormat, "%"))
		case v.Type() == table.Text:
			c.seeText(v.Text(), rules)
		default:
			c.readings = nil
			return
		}
	}
}

func (c *amountColumn) seeText(text string, rules *cell.Rules) {
	c.hasTexts = true
	if c.shown == "" && cell.LooksLikeValue(text) {
		c.shown = convert.Show(table.TextValue(text))
	}
	if c.readings == nil && c.tally.HasCodes {
		return
	}
	switch isAmount := rules.MayBeAmount(text); {
	case isAmount && !cell.LooksLikePhone(text):
		c.tally.Values++
		c.isLocal = c.isLocal || cell.Classify(text)&cell.Text != 0
	case isAmount, c.given != table.Null:
		c.tally.HasCodes = true
	default:
		c.tally.AddText(text)
		c.readings = nil
	}
	for i := range c.readings {
		if c.readings[i].Misfits == 0 || c.given != table.Null {
			c.readings[i].See(text, c.given)
		}
	}
}

// finish settles each of the columns, and emits the batches that have waited.
func (t *typedAmounts) finish(ctx context.Context, file string, columns table.Schema, log *slog.Logger) error {
	var signs cell.Signs
	for _, field := range columns {
		if c := t.columns[field.Name]; c.hasTexts {
			for i := range c.readings {
				c.readings[i].Add(c.stored)
			}
			signs.See(c.readings)
		}
	}
	var kept []string
	for at, known := range t.rules.Known(columns) {
		name := columns[at].Name
		c := t.columns[name]
		if problem := c.settle(name, known, signs, &t.rules); problem != "" {
			return sdk.Failf("badInput", "%s: %s", file, problem)
		}
		switch {
		case c.spelling == nil && c.shown != "" && len(kept) < 8:
			kept = append(kept, fmt.Sprintf("%q (it has %s)", name, c.shown))
		case c.spelling != nil && c.spelling != cell.Plain:
			log.Info(fmt.Sprintf("%s: read the texts in %q with %s", file, name, c.spelling))
		}
	}
	if kept != nil {
		log.Info(fmt.Sprintf("%s: kept as text: %s; to convert a column, set types", file, strings.Join(kept, ", ")))
	}
	return t.held.Each(func(batch *table.Batch) (err error) {
		schema, cells := slices.Clone(batch.Schema()), slices.Clone(batch.Columns())
		for at, field := range schema {
			c := t.columns[field.Name]
			schema[at].Traits = c.traits
			if field.Type != table.Text || c.spelling == nil {
				continue
			}
			schema[at].Type = c.typ
			if cells[at], err = c.convert(cells[at], field.Name); err != nil {
				return sdk.Failf("badInput", "%s: %v", file, err)
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return t.emit(batch.WithColumns(schema, cells))
	})
}

// settle chooses the spelling of the texts, or says why none can be chosen.
func (c *amountColumn) settle(name string, known table.Field, signs cell.Signs, rules *cell.Rules) (problem string) {
	isGiven := c.given != table.Null
	if !c.hasTexts {
		return ""
	}
	if c.readings == nil || (known.Type == table.Text && !isGiven) {
		if c.isLocal {
			c.traits.StrayWord = c.tally.Word(known.StrayWord)
		}
		return ""
	}
	fitting := rules.Fitting(c.readings, known)
	if isGiven && len(fitting) == 0 {
		fitting = []cell.Reading{cell.Nearest(c.readings)}
	}
	fitting = signs.Prefer(fitting, isGiven)
	// Plain digits were made text on purpose, as ids are.
	isPlain := slices.ContainsFunc(fitting, func(r cell.Reading) bool { return r.Example == "" })
	if !isGiven && (isPlain || !slices.ContainsFunc(fitting, func(r cell.Reading) bool { return r.Convinces(signs) })) {
		return ""
	}
	if len(fitting) > 1 {
		return cell.Doubt(name, fitting[0], fitting[1])
	}
	chosen := fitting[0]
	c.typ = c.given
	if !isGiven {
		c.typ = chosen.Kinds.Type()
	}
	if c.typ.IsNumber() {
		c.spelling, c.traits.Spelling = chosen.Spelling, cell.Proven(c.readings)
	}
	return chosen.MixedUnits(name)
}

func (c *amountColumn) convert(texts *table.Column, name string) (*table.Column, error) {
	numbers := table.NewBuilder(c.typ, texts.Len())
	for row := range texts.Len() {
		if texts.IsNull(row) {
			numbers.Append(table.Value{})
			continue
		}
		value, style, ok := c.formats.Parse(c.spelling, texts.Text(row), c.typ, texts.Style(row))
		if !ok {
			return nil, fmt.Errorf("%s is not written as the other numbers in column %q are; correct it", convert.Show(texts.Value(row)), name)
		}
		numbers.Append(value)
		numbers.SetStyle(style)
	}
	return numbers.Finish(), nil
}
