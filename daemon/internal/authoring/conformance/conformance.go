// Package conformance tries a node type's example in real runs, and then under the conditions that break plugins.
package conformance

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

// The verdicts of a check.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Result is the verdict of one check.
type Result struct {
	Type    string `json:"type"`
	Check   string `json:"check"`
	Verdict string `json:"verdict"`
	Detail  string `json:"detail,omitempty"`
}

type suite struct {
	typ      sdk.NodeType
	settings map[string]any
}

// A check returns a remark if it passes.
type check struct {
	name      string
	needsRows bool
	run       func(*suite, context.Context) (string, error)
}

var checks = []check{
	{"example", false, (*suite).example},
	{"bad settings", false, (*suite).badSettings},
	{"no rows", true, (*suite).noRows},
	{"every type and null", true, (*suite).everyType},
	{"a cell of 20 MB", true, (*suite).largeCell},
	{"cancellation", false, (*suite).cancellation},
	{"abort leaves nothing", false, (*suite).abort},
}

// Test makes every check of a type, and reports each as it ends.
func Test(ctx context.Context, typ sdk.NodeType, report func(Result)) {
	tell := func(name, remark string, err error) {
		if err != nil {
			report(Result{typ.Spec.Type, name, Failed, err.Error()})
		} else {
			report(Result{typ.Spec.Type, name, Passed, remark})
		}
	}
	s := &suite{typ: typ, settings: map[string]any{}}
	tell("spec", "", s.spec())
	for i, c := range checks {
		if c.needsRows && typ.Spec.Role == sdk.Source {
			report(Result{typ.Spec.Type, c.name, Skipped, "a source is given no rows"})
			continue
		}
		remark, err := c.run(s, ctx)
		// The other checks vary the example, so they mean nothing without it.
		if tell(c.name, remark, err); (i == 0 && err != nil) || ctx.Err() != nil {
			return
		}
	}
}

func (s *suite) spec() error {
	var mistakes []error
	if s.typ.Spec.Help == "" {
		mistakes = append(mistakes, errors.New("the type has no help"))
	}
	for _, spec := range s.typ.Spec.Settings {
		if spec.Help == "" {
			mistakes = append(mistakes, fmt.Errorf("setting %q has no help", spec.Name))
		}
	}
	if err := toml.Unmarshal([]byte(s.typ.Spec.Example.Settings), &s.settings); err != nil {
		mistakes = append(mistakes, fmt.Errorf("the example's settings are not TOML: %w", err))
	}
	return errors.Join(mistakes...)
}

func (s *suite) example(ctx context.Context) (string, error) {
	o, err := s.try(ctx, trial{})
	switch {
	case err != nil:
		return "", err
	case o.invalid != "":
		return "", errors.New("the settings of its example are refused; give the spec an example that works, or use --settings\n" + o.invalid)
	case o.failure != nil:
		return "", errors.New(o.failure.Message)
	case len(o.changed) > 0 && !o.askedPermit:
		return "", fmt.Errorf("it wrote %s without asking for a permit", strings.Join(o.changed, ", "))
	case s.typ.Spec.Role != sdk.Sink:
	case !o.askedPermit:
		return "", errors.New("a sink must ask for a permit before it commits")
	case o.out.Len() != 1 || o.out.Schema().Find("rows") < 0 || o.out.Schema().Find("target") < 0:
		return "", errors.New(`a sink must give one row with the columns "rows" and "target"`)
	}
	return "", nil
}

// badSettings gives values of the right kind, as weft itself keeps all others from a plugin.
func (s *suite) badSettings(ctx context.Context) (string, error) {
	odd := map[setting.Kind][]any{
		setting.Text: {"", `no ("such" [thing`}, setting.Int: {0, -1}, setting.Number: {0, -1.5},
		setting.Duration: {"0s"}, setting.List: {[]any{}}, setting.Map: {map[string]any{}},
	}
	tried := 0
	for _, spec := range s.typ.Spec.Settings {
		for _, value := range odd[spec.Kind] {
			tried++
			if o, err := s.try(ctx, trial{settings: map[string]any{spec.Name: value}, refusePermit: true}); err != nil {
				return "", fmt.Errorf("with %s = %#v: %w", spec.Name, value, err)
			} else if o.crashed() {
				return "", fmt.Errorf("with %s = %#v: %s", spec.Name, value, o.message())
			}
		}
	}
	return fmt.Sprintf("%d tried", tried), nil
}

func (s *suite) noRows(ctx context.Context) (string, error) {
	return s.copes(ctx, trial{input: noRows})
}

func (s *suite) everyType(ctx context.Context) (string, error) {
	remark, err := s.copes(ctx, trial{extra: everyType()})
	if err != nil {
		return "", err
	}
	onNulls, err := s.copes(ctx, trial{input: nullRows})
	return strings.TrimSpace(remark + " " + onNulls), err
}

func (s *suite) largeCell(ctx context.Context) (string, error) {
	return s.copes(ctx, trial{extra: largeCell()})
}

// copes lets a node turn odd input down, but only on purpose, which a code of its own shows.
func (s *suite) copes(ctx context.Context, t trial) (string, error) {
	o, err := s.try(ctx, t)
	switch {
	case err != nil:
		return "", err
	case o.crashed() || o.invalid != "":
		return "", errors.New(o.message())
	case o.failure != nil && o.failure.Code == "failed":
		return "", errors.New(o.message() + "\nto turn such input down on purpose, fail with a code")
	case o.failure != nil:
		return "refused with the code " + o.failure.Code, o.leftNothing()
	}
	return "", checkHandedOn(t.extra, o.out)
}

func (s *suite) cancellation(ctx context.Context) (string, error) {
	o, err := s.try(ctx, trial{input: stalls, cancel: true})
	switch {
	case err != nil:
		return "", err
	case o.killed:
		return "", errors.New("it did not end by itself within two seconds of being cancelled")
	}
	return "", o.leftNothing()
}

func (s *suite) abort(ctx context.Context) (string, error) {
	trials := map[string]trial{"its permit was refused": {refusePermit: true}, "its input failed midway": {input: fails}}
	for _, what := range slices.Sorted(maps.Keys(trials)) {
		o, err := s.try(ctx, trials[what])
		if err == nil && o.killed {
			err = errors.New("it crashed, or did not end by itself")
		} else if err == nil {
			err = o.leftNothing()
		}
		if err != nil {
			return "", fmt.Errorf("when %s: %w", what, err)
		}
	}
	return "", nil
}
