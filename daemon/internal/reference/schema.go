package reference

import (
	_ "embed"
	"encoding/json"

	"github.com/weft/weft/daemon/internal/workflow"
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

func fields(settings []sdk.Setting) object {
	properties, required := object{}, []string{}
	for _, setting := range settings {
		if properties[setting.Name] = describe(setting); setting.Required {
			required = append(required, setting.Name)
		}
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

var jsonTypes = map[sdk.Kind]string{
	sdk.KindText: "string", sdk.KindDuration: "string", sdk.KindSize: "string", sdk.KindBool: "boolean", sdk.KindInt: "integer",
	sdk.KindNumber: "number", sdk.KindList: "array", sdk.KindMap: "object", sdk.KindRecord: "object",
}

func describe(setting sdk.Setting) object {
	schema := object{}
	if setting.Kind == sdk.KindObject {
		schema = fields(setting.Fields)
	} else if name, ok := jsonTypes[setting.Kind]; ok {
		schema["type"] = name
	}
	switch {
	case setting.Elem != nil && setting.Kind == sdk.KindList:
		schema["items"] = describe(*setting.Elem)
	case setting.Elem != nil:
		schema["additionalProperties"] = describe(*setting.Elem)
	case len(setting.Enum) > 0:
		schema["anyOf"] = []object{{"enum": setting.Enum}, {"$ref": "#/definitions/expanded"}}
	case setting.Min != nil:
		schema["minimum"] = *setting.Min
	}
	if setting.Default != "" {
		if schema["default"] = setting.Default; schema["type"] != "string" && json.Valid([]byte(setting.Default)) {
			schema["default"] = json.RawMessage(setting.Default)
		}
	}
	if setting.OrText {
		schema = object{"anyOf": []object{schema, {"type": "string"}}}
	}
	if setting.Help != "" {
		schema["description"] = setting.Help
	}
	return schema
}
