package proto

import (
	"fmt"

	"github.com/weft/weft/sdk/table"
)

// FromSchema returns a schema as the protocol carries it.
func FromSchema(schema table.Schema) []*Field {
	fields := make([]*Field, len(schema))
	for i, field := range schema {
		fields[i] = &Field{
			Name: field.Name, Type: field.Type.String(), Precision: uint32(field.Precision), Scale: uint32(field.Scale),
			StrayWord: field.StrayWord, Spelling: field.Spelling, Optional: field.Optional, FitsFloat: field.FitsFloat,
		}
		if field.Unread != table.Null {
			fields[i].Unread = field.Unread.String()
		}
	}
	return fields
}

// ToSchema is the inverse of [FromSchema].
func ToSchema(fields []*Field) (table.Schema, error) {
	schema := make(table.Schema, len(fields))
	for i, field := range fields {
		typ, err := table.ParseType(field.GetType())
		var unread table.Type
		if err == nil && field.GetUnread() != "" {
			unread, err = table.ParseType(field.GetUnread())
		}
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.GetName(), err)
		}
		schema[i] = table.Field{Name: field.GetName(), Type: typ, Traits: table.Traits{
			Precision: uint8(min(field.GetPrecision(), table.MaxDigits)), Scale: uint8(min(field.GetScale(), table.MaxDigits)),
			StrayWord: field.GetStrayWord(), Spelling: field.GetSpelling(), Optional: field.GetOptional(), Unread: unread, FitsFloat: field.GetFitsFloat(),
		}}
	}
	return schema, nil
}
