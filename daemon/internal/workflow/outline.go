package workflow

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/sdk/table"
)

// Outline is what it takes to start a workflow's runs, without loading it. It holds no secret.
// The store keeps it as JSON, so a field's name is part of the store's format.
type Outline struct {
	Title       string    `json:"title"`
	Schedule    *Schedule `json:"schedule,omitempty"`
	Triggers    Triggers  `json:"triggers,omitzero"`
	Retry       Retry     `json:"retry,omitzero"`
	Alert       string    `json:"alert,omitempty"` // the workflow that a failed run starts
	Declared    []Param   `json:"params,omitempty"`
	Deadline    *Deadline `json:"deadline,omitempty"`
	Concurrency int       `json:"concurrency,omitempty" doc:"How many of its triggered runs may go at once, if more than one."`
	Calls       []string  `json:"calls,omitempty" doc:"The workflows whose files its nodes run."`
	IsStep      bool      `json:"step,omitempty" doc:"It has an output and nothing that starts it, so it is there to be called."`
}

// Retry says how often a failed run is tried.
type Retry struct {
	Attempts int   `json:"attempts"`
	DelayMs  int64 `json:"delayMs"`
}

// Param is a declared parameter. Its default is left out, since it may hold a secret.
type Param struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// CheckParams reports each given value that is not declared, or not of its parameter's type.
func (o Outline) CheckParams(given map[string]string) error {
	names := make([]string, len(o.Declared))
	for i, param := range o.Declared {
		names[i] = param.Name
	}
	var mistakes []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.Index(names, name)
		if at < 0 {
			mistakes = append(mistakes, fmt.Errorf("parameter %q is not declared in [params]; %s", name, suggest.Hint(name, "the parameters", names)))
			continue
		}
		typ, err := table.ParseType(o.Declared[at].Type)
		if err == nil {
			_, err = parseParam(given[name], typ)
		}
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("parameter %q is of type %s, so it cannot be %q", name, typ, given[name]))
		}
	}
	return errors.Join(mistakes...)
}
