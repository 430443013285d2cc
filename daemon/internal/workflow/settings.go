package workflow

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/daemon/internal/formula"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// settingsEncoder checks an operation's settings against its spec, expands them, and writes them as JSON.
// Once it has reported a mistake, the JSON is of no use.
type settingsEncoder struct {
	*loader
	operation *Operation
}

func settingNames(settings []setting.Setting) []string {
	names := make([]string, len(settings))
	for i, spec := range settings {
		names[i] = spec.Name
	}
	return names
}

func (e *settingsEncoder) fields(dst []byte, object *item, fields []setting.Setting, owner string) []byte {
	for _, field := range fields {
		if field.Required && object.child(field.Name) == nil {
			e.reject(object.at, field.Help, "%s needs the setting %q", owner, field.Name)
		}
	}
	names := settingNames(fields)
	known := slices.DeleteFunc(slices.Clone(object.entries), func(given entry) bool { return !slices.Contains(names, given.key) })
	return appendObject(dst, known, func(dst []byte, given entry) []byte {
		return e.value(dst, given.value, &fields[slices.Index(names, given.key)], given.key)
	})
}

func (e *settingsEncoder) value(dst []byte, value *item, spec *setting.Setting, name string) []byte {
	kind := spec.Kind
	if spec.OrText && value.kind == textItem {
		return e.textSetting(dst, value, &setting.Setting{Code: plainIfExpression(spec.Code)}, name)
	}
	elem := cmp.Or(spec.Elem, &setting.Setting{Kind: setting.Value})
	switch {
	case kind == setting.Text:
		return e.textSetting(dst, value, spec, name)
	case kind == setting.Bool && e.is(value, unstable.Bool, name):
		return append(dst, value.text...)
	case kind == setting.Int:
		return strconv.AppendInt(dst, e.integer(value, name, *cmp.Or(spec.Min, new(int64(math.MinInt64))), 0), 10)
	case kind == setting.Number && (value.kind == unstable.Integer || e.is(value, unstable.Float, name)):
		number := e.cell(value)
		if spec.Min != nil && number.Float() < float64(*spec.Min) {
			e.reject(value.at, "", "%s must be at least %d", name, *spec.Min)
		}
		return number.AppendJSON(dst)
	case kind == setting.Duration:
		return table.TextValue(e.duration(value, name, 0, 0).String()).AppendJSON(dst)
	case kind == setting.Size:
		e.expand(value)
		if err := new(sdk.ByteSize).UnmarshalText([]byte(value.text)); err != nil {
			e.reject(value.at, "", "%s: %v", name, err)
		}
		return table.TextValue(value.text).AppendJSON(dst)
	case kind == setting.Value && !e.operation.Spec.KnowsDatetime:
		instant, _ := zone.UTC.Value(e.cell(value))
		return tagged.AppendValue(dst, instant)
	case kind == setting.Value:
		return tagged.AppendValue(dst, e.cell(value))
	case kind == setting.List && e.is(value, listItem, name):
		return appendArray(dst, value.items, func(dst []byte, value *item) []byte { return e.value(dst, value, elem, "an entry of "+name) })
	case (kind == setting.Map || kind == setting.Record) && e.is(value, tableItem, name):
		return appendObject(dst, value.entries, func(dst []byte, given entry) []byte { return e.value(dst, given.value, elem, name+"."+given.key) })
	case kind == setting.Object && e.is(value, tableItem, name):
		e.rejectUnknownKeys(value, name, settingNames(spec.Fields)...)
		return e.fields(dst, value, spec.Fields, name)
	}
	return dst
}

// plainIfExpression keeps a word that stands for a whole table of expressions, such as "position", from being
// checked as one.
func plainIfExpression(language string) string {
	if language == expressionLanguage {
		return ""
	}
	return language
}

const expressionLanguage = "expression"

func (e *settingsEncoder) textSetting(dst []byte, value *item, spec *setting.Setting, name string) []byte {
	if !e.is(value, textItem, name) {
		return dst
	}
	switch spec.Code {
	case "":
		if e.expand(value); name == "path" && choosesServer(value) {
			e.reject(value.at, `write the server in the path itself, as in "https://example.com/${params.file}"`, "a value that comes over the API or from a row may not name a server")
		}
	case expressionLanguage:
		e.operation.Expressions[value.text] = e.expression(value, name, e.operation.Info, formula.CheckExpression)
	}
	if len(spec.Enum) > 0 {
		e.choice(value, name, spec.Enum...)
	}
	return table.TextValue(value.text).AppendJSON(dst)
}
