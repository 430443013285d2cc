package reference

import (
	_ "embed"
	"encoding/json"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

// frame has all that does not depend on the node types.
//
//go:embed workflow.schema.json
var frame []byte

type object = map[string]any

// JSONSchema describes a workflow file that may use these types.
func JSONSchema(types []sdk.NodeType) (object, error) {
	var schema object
	if err := json.Unmarshal(frame, &schema); err != nil {
		return nil, err
	}
	var transforms []sdk.NodeType
	for _, typ := range types {
		if typ.Spec.Role == sdk.Transform && len(typ.Spec.Ports) == 0 {
			transforms = append(transforms, typ)
		}
	}
	definitions := schema["definitions"].(object)
	addTypes(definitions["node"].(object), types, workflow.NodeKeys)
	addTypes(definitions["operation"].(object), transforms, []string{"type", "title", "timeout"})
	return schema, nil
}

// addTypes lets a table's type decide which keys it may have beside the common ones.
func addTypes(table object, types []sdk.NodeType, commonKeys []string) {
	var names, cases []any
	for _, typ := range types {
		settings := fields(typ.Spec.Settings)
		for _, key := range commonKeys {
			settings["properties"].(object)[key] = true
		}
		names = append(names, object{"const": typ.Spec.Type, "description": typ.Spec.Help})
		cases = append(cases, object{
			"if":   object{"properties": object{"type": object{"const": typ.Spec.Type}}, "required": []string{"type"}},
			"then": settings,
		})
	}
	table["properties"].(object)["type"], table["allOf"] = object{"description": "What it does.", "anyOf": names}, cases
}

func fields(settings []setting.Setting) object {
	properties, required := object{}, []string{}
	for _, spec := range settings {
		if properties[spec.Name] = describe(spec); spec.Required {
			required = append(required, spec.Name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

var jsonTypes = map[setting.Kind]string{
	setting.Text: "string", setting.Duration: "string", setting.Size: "string", setting.Bool: "boolean", setting.Int: "integer",
	setting.Number: "number", setting.List: "array", setting.Map: "object", setting.Record: "object",
}

func describe(spec setting.Setting) object {
	schema := object{}
	if spec.Kind == setting.Object {
		schema = fields(spec.Fields)
	} else if name, ok := jsonTypes[spec.Kind]; ok {
		schema["type"] = name
	}
	switch {
	case spec.Elem != nil && spec.Kind == setting.List:
		schema["items"] = describe(*spec.Elem)
	case spec.Elem != nil:
		schema["additionalProperties"] = describe(*spec.Elem)
	case len(spec.Enum) > 0:
		schema["anyOf"] = []object{{"enum": spec.Enum}, {"$ref": "#/definitions/expanded"}}
	case spec.Min != nil:
		schema["minimum"] = *spec.Min
	}
	if spec.Default != "" {
		if schema["default"] = spec.Default; schema["type"] != "string" && json.Valid([]byte(spec.Default)) {
			schema["default"] = json.RawMessage(spec.Default)
		}
	}
	if spec.OrText {
		schema = object{"anyOf": []object{schema, {"type": "string"}}}
	}
	if spec.Help != "" {
		schema["description"] = spec.Help
	}
	return schema
}
