package salesforce

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft/sdk/table"
)

// description is what the resource describe says of an object.
type description struct {
	Fields             []field
	ChildRelationships []struct{ RelationshipName, ChildSObject string }
}

type field struct {
	Name, Type       string
	Scale            uint8
	Custom           bool
	RelationshipName string
	ReferenceTo      []string
}

// nameObject stands for the record of a lookup that may lead to several objects, such as a task's What.
const nameObject = "Name"

// nameDescription has the fields that such a lookup offers.
func nameDescription() *description {
	d := &description{Fields: []field{
		{Name: "IsActive", Type: "boolean"}, {Name: "LastViewedDate", Type: "datetime"}, {Name: "LastReferencedDate", Type: "datetime"},
	}}
	for _, name := range strings.Fields("Id Name Type Alias Email FirstName MiddleName LastName Suffix Phone Title Username") {
		d.Fields = append(d.Fields, field{Name: name, Type: "string"})
	}
	for _, name := range []string{"Profile", "RecordType", "UserRole"} {
		d.Fields = append(d.Fields, field{Name: name + "Id", Type: "reference", RelationshipName: name, ReferenceTo: []string{name}})
	}
	return d
}

func (o *org) describe(ctx context.Context, object string) (*description, error) {
	key := strings.ToLower(object)
	switch {
	case o.descriptions[key] != nil:
	case object == nameObject:
		o.descriptions[key] = nameDescription()
	default:
		described := &description{}
		if err := o.get(ctx, o.root+"/sobjects/"+url.PathEscape(object)+"/describe", described); err != nil {
			return nil, err
		}
		o.descriptions[key] = described
	}
	return o.descriptions[key], nil
}

// follow returns an item's field, and its path as Salesforce spells it. The field is zero if it is not described.
func (o *org) follow(ctx context.Context, object string, selected item) (field, []string, error) {
	path := slices.Clone(selected.path)
	for i, step := range path {
		described, err := o.describe(ctx, object)
		if err != nil {
			return field{}, nil, err
		}
		isLast := i == len(path)-1
		at := slices.IndexFunc(described.Fields, func(f field) bool {
			return (isLast && strings.EqualFold(f.Name, step)) || (!isLast && strings.EqualFold(f.RelationshipName, step))
		})
		if at < 0 {
			break
		}
		found := described.Fields[at]
		if isLast {
			path[i] = found.Name
			return found, path, nil
		}
		path[i] = found.RelationshipName
		switch {
		case len(found.ReferenceTo) == 1:
			object = found.ReferenceTo[0]
		case selected.when != "":
			object = selected.when
		default:
			object = nameObject
		}
	}
	return field{}, path, nil
}

var columnTypes = map[string]table.Type{
	"": table.Null, "boolean": table.Bool, "int": table.Int, "long": table.Int,
	"double": table.Decimal, "currency": table.Decimal, "percent": table.Decimal, "date": table.Date, "datetime": table.Timestamp,
	"address": table.JSON, "location": table.JSON, "complexvalue": table.JSON, "json": table.JSON,
}

func (f field) columnType() table.Type {
	if typ, ok := columnTypes[f.Type]; ok {
		return typ
	}
	return table.Text
}

// through returns the field that a function makes of this one.
func (f field) through(function string) field {
	switch function {
	case "MIN", "MAX", "SUM", "CONVERTCURRENCY", "CONVERTTIMEZONE":
		return f
	case "FORMAT", "TOLABEL":
		return field{Type: "string"}
	case "AVG", "DISTANCE":
		return field{Type: "double"}
	case "DAY_ONLY":
		return field{Type: "date"}
	case "COUNT", "COUNT_DISTINCT", "GROUPING", "CALENDAR_MONTH", "CALENDAR_QUARTER", "CALENDAR_YEAR", "DAY_IN_MONTH", "DAY_IN_WEEK",
		"DAY_IN_YEAR", "FISCAL_MONTH", "FISCAL_QUARTER", "FISCAL_YEAR", "HOUR_IN_DAY", "WEEK_IN_MONTH", "WEEK_IN_YEAR":
		return field{Type: "int"}
	}
	return field{}
}
