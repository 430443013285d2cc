package aiprompt

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/internal/web"
)

// normalStops are OpenAI's word for an answer that the model ended itself, and those that other servers pass through.
var normalStops = []string{"stop", "eos", "eos_token", "end_turn", "stop_sequence"}

type completion struct {
	Choices []choice
	Usage   struct {
		Prompt     int64 `json:"prompt_tokens"`
		Completion int64 `json:"completion_tokens"`
	}
}

type choice struct {
	Message struct {
		Content content
		Refusal string
	}
	FinishReason string `json:"finish_reason"`
}

// content is a text, or a list of parts.
type content []part

type part struct{ Type, Text, Refusal string }

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return json.Unmarshal(data, (*[]part)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

// wholeText returns the answer without the model's thinking, or why there is no whole answer.
func (c choice) wholeText() (string, error) {
	text, refusal := "", c.Message.Refusal
	for _, p := range c.Message.Content {
		switch p.Type {
		case "text", "output_text":
			text += p.Text
		case "refusal":
			refusal = cmp.Or(p.Refusal, "it gave no reason")
		case "thinking", "redacted_thinking", "reasoning", "reference":
		default:
			return "", fmt.Errorf("the answer has a part of the type %q, which is no text", web.Excerpt(p.Type))
		}
	}
	switch {
	case refusal != "":
		return "", fmt.Errorf("the model refused: %s", web.Excerpt(refusal))
	case strings.HasSuffix(c.FinishReason, "length"):
		return "", fmt.Errorf("the answer is cut short (its finish_reason is %q); allow more tokens in options, or shorten the prompt", web.Excerpt(c.FinishReason))
	case !slices.Contains(normalStops, strings.ToLower(c.FinishReason)):
		return "", fmt.Errorf(`the answer may be cut short: its finish_reason is %q, and not "stop"`, web.Excerpt(c.FinishReason))
	case strings.TrimSpace(text) == "":
		return "", errors.New("the answer is empty")
	}
	return text, nil
}
