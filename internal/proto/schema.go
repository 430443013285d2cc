package proto

import (
	"fmt"

	"github.com/weft/weft/sdk/table"
)

// FromSchema returns a schema as the protocol carries it.
func FromSchema(schema table.Schema) []*Field {
	fields := make([]*Field, len(schema))
	for i, field := range schema {
		fields[i] = &Field{Name: field.Name, Type: field.Type.String()}
	}
	return fields
}

// ToSchema is the inverse of [FromSchema].
func ToSchema(fields []*Field) (table.Schema, error) {
	schema := make(table.Schema, len(fields))
	for i, field := range fields {
		typ, err := table.ParseType(field.GetType())
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.GetName(), err)
		}
		schema[i] = table.Field{Name: field.GetName(), Type: typ}
	}
	return schema, nil
}
