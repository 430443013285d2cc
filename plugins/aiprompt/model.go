package aiprompt

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

type object = map[string]any

// orderedObject keeps the order that a map loses. A model writes its fields in the schema's order.
type orderedObject []member

type member struct {
	name  string
	value any
}

func (o orderedObject) MarshalJSON() ([]byte, error) {
	members := make([][]byte, len(o))
	for i, m := range o {
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		members[i] = fmt.Appendf(table.TextValue(m.name).AppendJSON(nil), ":%s", value)
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// unusable is an answer that is the model's fault, and costs only its own row.
type unusable struct{ error }

type model struct {
	*settings
	client   *web.Client
	endpoint *url.URL
	added    table.Schema
	system   string
	fields   object // of every request

	promptTokens, completionTokens atomic.Int64
}

func (s *settings) newModel(op sdk.Op) (*model, error) {
	base, err := web.ParseURL(s.URL)
	if err != nil {
		return nil, err
	}
	m := &model{settings: s, client: s.NewClient(op.Log()), endpoint: base, system: s.System, fields: object{"model": s.Model}}
	m.added, _ = web.Schema(s.columns())
	if !strings.HasSuffix(base.Path, "/chat/completions") {
		m.endpoint = base.JoinPath("chat/completions")
	}
	if s.APIKey != "" {
		m.client.Credentials = web.Fixed("Bearer " + s.APIKey)
	}
	if len(s.Columns) > 0 {
		schema, err := json.Marshal(s.answerSchema())
		if err != nil {
			return nil, err
		}
		m.system = strings.TrimSpace(m.system + "\n\nAnswer with one JSON object of this schema, and nothing else:\n" + string(schema))
		switch s.JSON {
		case "schema":
			m.fields["response_format"] = object{"type": "json_schema", "json_schema": object{"name": "answer", "strict": true, "schema": json.RawMessage(schema)}}
		case "object":
			m.fields["response_format"] = object{"type": "json_object"}
		}
	}
	for _, option := range s.Options {
		m.fields[option.Name] = json.RawMessage(option.Value.AppendJSON(nil))
	}
	return m, nil
}

// answerSchema suits strict mode, which wants every field required. So null is how a model says that it cannot tell.
func (s *settings) answerSchema() object {
	jsonTypes := map[string]string{"bool": "boolean", "int": "integer", "decimal": "number", "float": "number"}
	spellings := map[string]string{"date": " As YYYY-MM-DD.", "timestamp": " In RFC 3339."}
	properties, required := orderedObject{}, []string{}
	for _, c := range s.Columns {
		property := object{"type": []string{"string", "null"}}
		if typ, ok := jsonTypes[c.Type]; ok {
			property["type"] = []string{typ, "null"}
		}
		if description := strings.TrimSpace(c.Description + spellings[c.Type]); description != "" {
			property["description"] = description
		}
		if len(c.Enum) > 0 {
			choices := []any{nil}
			for _, choice := range c.Enum {
				choices = append(choices, choice)
			}
			property["type"], property["enum"] = []string{"string", "null"}, choices
		}
		properties, required = append(properties, member{c.Name, property}), append(required, c.Name)
	}
	return object{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

func (m *model) ask(ctx context.Context, prompt string) ([]table.Value, error) {
	messages := []object{{"role": "user", "content": prompt}}
	if m.system != "" {
		messages = slices.Insert(messages, 0, object{"role": "system", "content": m.system})
	}
	fields := maps.Clone(m.fields)
	fields["messages"] = messages
	body, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	response, err := m.client.Do(ctx, web.Request{Method: http.MethodPost, URL: m.endpoint, Body: body})
	if err != nil {
		return nil, err
	}
	var reply completion
	if json.Unmarshal(response.Body, &reply) != nil || len(reply.Choices) == 0 {
		return nil, sdk.Failf(web.Code, "the answer is no chat completion: %s", web.Excerpt(string(response.Body)))
	}
	m.promptTokens.Add(reply.Usage.Prompt)
	m.completionTokens.Add(reply.Usage.Completion)
	cells, err := m.read(reply)
	if err != nil {
		return nil, unusable{err}
	}
	return cells, nil
}

var fenced = regexp.MustCompile("(?s)^\\s*```(?:json)?(.*)```\\s*$")

func (m *model) read(reply completion) ([]table.Value, error) {
	text, err := reply.Choices[0].wholeText()
	if err != nil {
		return nil, err
	}
	if len(m.Columns) == 0 {
		return []table.Value{table.TextValue(text)}, nil
	}
	answer, err := web.JSON([]byte(fenced.ReplaceAllString(text, "$1")))
	if err != nil || answer[0] != '{' {
		return nil, fmt.Errorf("the answer is not a JSON object: %s", web.Excerpt(text))
	}
	cells, err := web.Cells(answer, m.columns(), m.added)
	for i, cell := range cells {
		if choices := m.Columns[i].Enum; len(choices) > 0 && !cell.IsNull() && !slices.Contains(choices, cell.String()) {
			return nil, fmt.Errorf("column %q: %q is not in its enum", m.Columns[i].Name, web.Excerpt(cell.String()))
		}
	}
	return cells, err
}
