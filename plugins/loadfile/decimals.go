package loadfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/cite"
	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// parseFixed reads a type such as decimal(12,2).
func parseFixed(name string) (traits table.Traits, ok bool) {
	const form = "decimal(%d,%d)"
	name = strings.ReplaceAll(name, " ", "")
	_, err := fmt.Sscanf(name, form, &traits.Precision, &traits.Scale)
	return traits, err == nil && name == fmt.Sprintf(form, traits.Precision, traits.Scale) &&
		traits.Precision > 0 && traits.Precision <= table.MaxDigits && traits.Scale <= traits.Precision
}

// fixing gives the decimal(p,s) columns their scale on the way out, whatever the format.
type fixing struct {
	sdk.Op
	fixed  map[string]table.Traits
	places *cite.Places
}

func (f fixing) Cite(c sdk.Citation) {
	f.places.Add(c)
	f.Op.Cite(c)
}

func (f fixing) Output(port string, schema table.Schema) (table.Writer, error) {
	schema = slices.Clone(schema)
	for name, traits := range f.fixed {
		if at := schema.Find(name); at >= 0 {
			schema[at].Precision, schema[at].Scale = traits.Precision, traits.Scale
		}
	}
	out, err := f.Op.Output(port, schema)
	return &fixer{out: out, schema: schema, places: f.places}, err
}

type fixer struct {
	out    table.Writer
	schema table.Schema
	places *cite.Places
	rows   int64
}

func (f *fixer) Write(batch *table.Batch) error {
	columns := slices.Clone(batch.Columns())
	for at, field := range f.schema {
		if field.Precision == 0 {
			continue
		}
		scaled := table.NewBuilder(table.Decimal, batch.Len())
		for row := range batch.Len() {
			v, ok := fix(columns[at].Value(row), field.Traits)
			if !ok {
				return sdk.Failf("badInput", "%s: %s in column %q is not of type decimal(%d,%d); correct it, or change types",
					f.places.Of(f.rows+int64(row)), convert.Show(columns[at].Value(row)), field.Name, field.Precision, field.Scale)
			}
			scaled.Append(v)
		}
		columns[at] = scaled.Finish().WithStyles(columns[at].Styles())
	}
	f.rows += int64(batch.Len())
	return f.out.Write(batch.WithColumns(f.schema, columns))
}

// fix never rounds.
func fix(v table.Value, traits table.Traits) (table.Value, bool) {
	if v.IsNull() {
		return v, true
	}
	d := convert.WithScale(v.Decimal().Normalize(), int(traits.Scale))
	var buffer [48]byte
	whole, _, _ := bytes.Cut(bytes.TrimLeft(d.Append(buffer[:0]), "-0"), []byte("."))
	return table.DecimalValue(d), d.Scale() == int(traits.Scale) && len(whole) <= int(traits.Precision-traits.Scale)
}
