package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// define makes the table, and returns the name that it has until the commit.
func (w *write) define(ctx context.Context) (Target, error) {
	schema, key := w.Rows.Schema(), slices.Clone(w.Keys)
	if len(schema) == 0 {
		return w.Target, sdk.Failf("columns", "cannot create the table %q, as the rows have no columns", w.Target)
	}
	extents, err := measure(w.Rows, func(i int) bool { return schema[i].Type == table.Decimal })
	if err != nil {
		return w.Target, err
	}
	if w.Mode == History {
		key, extents = append(key, len(schema)), append(extents, extent{}, extent{})
		schema = append(slices.Clip(schema), table.Field{Name: validFrom, Type: table.Timestamp}, table.Field{Name: validTo, Type: table.Timestamp})
	}
	var parts, keyNames []string
	for i, field := range schema {
		if slices.Contains(key, i) {
			parts = append(parts, w.quote(field.Name)+" "+w.typeFor(field, extents[i], len(key))+" NOT NULL")
		} else {
			parts = append(parts, w.quote(field.Name)+" "+w.typeFor(field, extents[i], 0))
		}
	}
	for _, i := range key {
		keyNames = append(keyNames, schema[i].Name)
	}
	if len(key) > 0 {
		parts = append(parts, "PRIMARY KEY ("+w.list("", keyNames)+")")
	}
	if err := w.checkNames(schema.Names()...); err != nil {
		return w.Target, err
	}
	return w.create(ctx, w.Target, strings.Join(parts, ", "))
}

// evolve adds the columns that the table lacks, and widens those that are too small for the rows.
func (w *write) evolve(ctx context.Context, columns []column) (changed bool, _ error) {
	schema, have := w.Rows.Schema(), schemaOf(columns)
	extents, err := measure(w.Rows, func(i int) bool {
		at := have.Find(schema[i].Name)
		return (at < 0 && schema[i].Type == table.Decimal) || (at >= 0 && columns[at].capacity.takes(schema[i].Type))
	})
	for i := 0; i < len(schema) && err == nil; i++ {
		switch field, at := schema[i], have.Find(schema[i].Name); {
		case at < 0 && slices.Contains(w.Keys, i):
			// The stored rows would have no key. match says so.
		case at < 0:
			if err = w.checkNames(field.Name); err == nil {
				changed, err = true, w.addColumn(ctx, w.Target, w.quote(field.Name)+" "+w.typeFor(field, extents[i], 0))
				w.Log.Info(fmt.Sprintf("adding the column %q to %s", field.Name, w.Target))
			}
		case columns[at].capacity.takes(field.Type):
			if to := columns[at].capacity.widened(field.Type, extents[i]); to != columns[at].capacity {
				changed, err = true, w.widen(ctx, w.Target, columns[at], to)
				w.Log.Info(fmt.Sprintf("widening the column %q of %s", columns[at].name, w.Target))
			}
		}
	}
	return changed, err
}

func (x *syntax) checkNames(names ...string) error {
	for _, name := range names {
		if x.longestName > 0 && len(name) > x.longestName {
			return sdk.Failf("columns", "the name %q is longer than the %d bytes that the database keeps", name, x.longestName)
		}
	}
	return nil
}
