package salesforce

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// column is one that a query gives, with or without records. Its type is null if only its values can tell.
type column struct {
	table.Field
	children columns // of a subquery
	// computed means that a function or alias names it. The first record then has the last word on whether it is there.
	computed bool
	seen     bool
}

type columns []*column

// find returns nil for a column that the query did not foretell.
func (cs columns) find(name string) *column {
	for _, c := range cs {
		if len(c.Name) == len(name) && strings.EqualFold(c.Name, name) {
			return c
		}
	}
	return nil
}

// add puts a column beside the others of its related record, as in a record. The branches of a TYPEOF may repeat a name.
func (cs columns) add(added *column) columns {
	if same := cs.find(added.Name); same != nil {
		same.Type, same.Scale = table.Widen(same.Type, added.Type), max(same.Scale, added.Scale)
		return cs
	}
	for related := added.Name; strings.Contains(related, "."); {
		related = related[:strings.LastIndex(related, ".")]
		for i, c := range slices.Backward(cs) {
			if strings.HasPrefix(c.Name, related+".") {
				return slices.Insert(cs, i+1, added)
			}
		}
	}
	return append(cs, added)
}

func (cs columns) schema(hasRecords bool) (schema table.Schema) {
	for _, c := range cs {
		if c.seen || !c.computed || !hasRecords {
			schema = append(schema, c.Field)
		}
	}
	return schema
}

func newColumn(name string, f field) *column {
	c := &column{Field: table.Field{Name: name, Type: f.columnType()}}
	if c.Type == table.Decimal {
		c.Scale = f.Scale
	}
	return c
}

// columns works out the names and types of what is selected from an object.
func (o *org) columns(ctx context.Context, object string, query selection) (all columns, _ error) {
	unnamed := 0
	for _, selected := range query.items {
		if selected.subquery != nil || slices.Contains(selected.functions, "FIELDS") {
			described, err := o.describe(ctx, object)
			if err != nil {
				return nil, err
			}
			if selected.subquery == nil {
				all = all.addFields(described, strings.ToUpper(selected.path[0]))
				continue
			}
			list, err := o.subqueryColumn(ctx, described, *selected.subquery)
			if err != nil {
				return nil, err
			}
			all = all.add(list)
			continue
		}
		found, path, err := o.follow(ctx, object, selected)
		if err != nil {
			return nil, err
		}
		for _, function := range slices.Backward(selected.functions) {
			found = found.through(function)
		}
		name := cmp.Or(selected.alias, path[len(path)-1])
		switch {
		case selected.alias == "" && slices.ContainsFunc(selected.functions, losesName):
			name, unnamed = fmt.Sprint("expr", unnamed), unnamed+1
		case !query.isAggregate: // whose rows are flat
			name = strings.Join(append(path[:len(path)-1], name), ".")
		}
		added := newColumn(name, found)
		added.computed = query.isAggregate || selected.functions != nil
		all = all.add(added)
	}
	return all, nil
}

// losesName reports whether a function's column is named expr0, expr1 and so on, and not as its field.
func losesName(function string) bool {
	return !slices.Contains([]string{"FORMAT", "TOLABEL", "CONVERTCURRENCY"}, function)
}

// addFields is for FIELDS(ALL), FIELDS(CUSTOM) and FIELDS(STANDARD).
func (cs columns) addFields(described *description, which string) columns {
	for _, f := range described.Fields {
		if which == "ALL" || f.Custom == (which == "CUSTOM") {
			added := newColumn(f.Name, f)
			added.computed = true
			cs = cs.add(added)
		}
	}
	return cs
}

func (o *org) subqueryColumn(ctx context.Context, parent *description, subquery selection) (list *column, err error) {
	list = &column{Field: table.Field{Name: subquery.object, Type: table.JSON}}
	for _, child := range parent.ChildRelationships {
		if child.RelationshipName != "" && strings.EqualFold(child.RelationshipName, subquery.object) {
			list.Name = child.RelationshipName
			list.children, err = o.columns(ctx, child.ChildSObject, subquery)
			break
		}
	}
	return list, err
}
