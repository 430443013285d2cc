package formula

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/convert"
	"github.com/weft/weft/internal/inorder"
	"github.com/weft/weft/internal/stray"
	"github.com/weft/weft/sdk/table"
)

// flattening reads its rows twice: for the keys and their types, and then for their cells.
type flattening struct {
	*call
	slot   int
	root   *jsonKey
	leaves []*jsonKey // in order of first appearance
	byName map[string]*jsonKey
}

// jsonKey is a key at some depth. It is a column if any record has something there that is no record.
type jsonKey struct {
	table.Field
	inner    map[string]*jsonKey
	isLeaf   bool
	tally    stray.Tally
	position int // among the new columns, or -1
}

func flatten(c *call, in *cursor) step {
	field, slot := c.fieldAt(0)
	if slot < 0 {
		return in.next
	}
	if mustBeRead(field); field.Type != table.JSON && field.Type != table.Null {
		c.reject(c.args[0].span, "expected a column of JSON records, but found %s; read text with parseJson, and open a list with explode", kindOf(field))
	}
	f := &flattening{call: c, slot: slot, root: &jsonKey{Field: table.Field{Name: field.Name}}, byName: map[string]*jsonKey{}}
	rows, before := c.held.claim().Spool(), c.schema
	c.held.atEnd(rows.Close)
	c.runNow(in, func() {
		for batch := in.next(); batch != nil; batch = in.next() {
			f.survey(batch.Column(slot), in.row-int64(batch.Len()))
			interrupt(rows.Write(batch))
		}
	})
	schema := slices.Concat(before[:slot], f.columns(slices.Delete(slices.Clone(before), slot, slot+1)), before[slot+1:])
	c.schema, c.isOpen = schema, c.isOpen || c.info.Describing
	c.anyName = c.anyName || rows.Len() == 0 // with no rows, a name is no mistake
	return inSlices(stepOf(rows.Reader(c.ctx, before), before), len(schema), func(batch *table.Batch) *table.Batch {
		return batch.WithColumns(schema, slices.Concat(batch.Columns()[:slot], f.cellsOf(batch.Column(slot)), batch.Columns()[slot+1:]))
	})
}

// walk visits each value of a record that is no record itself. While it surveys, it adds the keys that are new.
func (f *flattening) walk(owner *jsonKey, record string, visit func(key *jsonKey, text string)) {
	for name, text := range convert.Members(record) {
		key := owner.inner[name]
		if key == nil {
			key = f.addKey(owner, strings.Clone(name))
		}
		if strings.HasPrefix(text, "{") {
			f.walk(key, text, visit)
		} else {
			visit(key, text)
		}
	}
}

func (f *flattening) addKey(owner *jsonKey, name string) *jsonKey {
	if len(f.byName) == maxMadeColumns {
		f.reject(f.args[0].span, "the records have more than 10,000 keys; read those that you need with .prop")
	}
	key := &jsonKey{Field: table.Field{Name: owner.Name + "." + name}}
	if f.byName[key.Name] != nil {
		f.reject(f.args[0].span, "two keys would both give the column %.80q, since one has a dot in it; read them with .prop", key.Name)
	}
	if owner.inner == nil {
		owner.inner = map[string]*jsonKey{}
	}
	owner.inner[name], f.byName[key.Name] = key, key
	return key
}

func jsonCell(text string) table.Value {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return table.IntValue(n)
	}
	return convert.Unwrap(table.NewTexts(table.JSON, []int32{0, int32(len(text))}, []byte(text), nil).Value(0))
}

func (f *flattening) survey(records *table.Column, firstRow int64) {
	for row := range records.Len() {
		if records.IsNull(row) || records.Text(row) == "null" {
			continue
		}
		if !strings.HasPrefix(records.Text(row), "{") {
			panic(f.failure(firstRow+int64(row), "%v; open a list with explode first", unexpected(records.Value(row), "a JSON record")))
		}
		f.walk(f.root, records.Text(row), func(key *jsonKey, text string) {
			if !key.isLeaf {
				key.isLeaf, f.leaves = true, append(f.leaves, key)
			}
			v := jsonCell(text)
			if key.Type = table.Widen(key.Type, v.Type()); v.Type().IsNumber() {
				key.tally.Values++
			} else {
				key.tally.AddText(v.String())
			}
		})
	}
}

// columns leaves out a key that was only ever null where other records have a record.
func (f *flattening) columns(others table.Schema) (columns table.Schema) {
	for _, key := range f.leaves {
		if key.position = -1; key.Type == table.Null && len(key.inner) > 0 {
			continue
		}
		if key.Type == table.Text {
			key.StrayWord = key.tally.Word("")
		}
		key.position, columns = len(columns), append(columns, key.Field)
	}
	for i, at := range others.Match(columns) {
		if at >= 0 {
			f.reject(f.args[0].span, "there is already a column %q; drop it first with removeProp", columns[i].Name)
		}
	}
	f.leaves = slices.DeleteFunc(f.leaves, func(key *jsonKey) bool { return key.position < 0 })
	return columns
}

func (f *flattening) cellsOf(records *table.Column) []*table.Column {
	const step = 1 << 10
	n := records.Len()
	texts, columns := make([]string, n*len(f.leaves)), make([]*table.Column, len(f.leaves))
	inorder.Each((n+step-1)/step, func(part int) {
		for row := part * step; row < min(n, (part+1)*step); row++ {
			if !records.IsNull(row) && records.Text(row) != "null" {
				f.walk(f.root, records.Text(row), func(key *jsonKey, text string) {
					if key.position >= 0 {
						texts[key.position*n+row] = text
					}
				})
			}
		}
	})
	inorder.Each(len(columns), func(i int) {
		key, cells := f.leaves[i], table.NewBuilder(f.leaves[i].Type, n)
		for _, text := range texts[i*n:][:n] {
			if v := jsonCell(cmp.Or(text, "null")); v.IsNull() || v.Type() == key.Type {
				cells.Append(v)
			} else if wide, err := table.Repeat(v, 1).Widen(key.Type); err == nil {
				cells.AppendColumn(wide)
			} else {
				f.reject(f.args[0].span, "column %q: %v", key.Name, err)
			}
		}
		columns[i] = cells.Finish()
	})
	return columns
}
