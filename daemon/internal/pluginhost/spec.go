package pluginhost

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

var (
	typeName = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	portName = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	kinds    = []setting.Kind{
		setting.Text, setting.Bool, setting.Int, setting.Number, setting.Duration, setting.Size,
		setting.Value, setting.Record, setting.List, setting.Map, setting.Object,
	}
)

// CheckTypeName says what is wrong with a name for a node type.
func CheckTypeName(name string) error {
	if !typeName.MatchString(name) {
		return fmt.Errorf(`a node type's name is small letters and digits, joined by hyphens, such as "mask-column"; %q is not`, name)
	}
	return nil
}

func parseSpecs(texts []string) ([]sdk.Spec, error) {
	if len(texts) == 0 {
		return nil, errors.New("it has no node type")
	}
	specs := make([]sdk.Spec, len(texts))
	for i, text := range texts {
		specs[i].Role = sdk.Transform
		if err := json.Unmarshal([]byte(text), &specs[i]); err != nil {
			return nil, fmt.Errorf("its spec is malformed: %w", err)
		}
		if err := CheckTypeName(specs[i].Type); err != nil {
			return nil, err
		}
		if err := checkSpec(specs[i], specs[:i]); err != nil {
			return nil, fmt.Errorf("its node type %q: %w", specs[i].Type, err)
		}
	}
	return specs, nil
}

func checkSpec(spec sdk.Spec, earlier []sdk.Spec) error {
	switch {
	case slices.ContainsFunc(earlier, func(other sdk.Spec) bool { return other.Type == spec.Type }):
		return errors.New("it is declared twice")
	case !slices.Contains([]sdk.Role{sdk.Source, sdk.Transform, sdk.Sink, sdk.Combiner}, spec.Role):
		return fmt.Errorf("there is no role %q", spec.Role)
	case (spec.Role == sdk.Combiner) != (len(spec.Inputs) > 0), spec.Role == sdk.Combiner && !spec.ReadsTables:
		return errors.New("a combiner needs inputs and readsTables, and no other role has inputs")
	}
	for _, names := range [][]string{spec.Inputs, append([]string{sdk.Out, workflow.ErrorPort, workflow.NotifyPort}, spec.Ports...)} {
		for i, name := range names {
			if !portName.MatchString(name) || slices.Contains(names[:i], name) {
				return fmt.Errorf("the name %q is taken, or will not do for a port", name)
			}
		}
	}
	return checkSettings(spec.Settings, workflow.NodeKeys)
}

func checkSettings(settings []setting.Setting, taken []string) error {
	for _, spec := range settings {
		if spec.Name == "" || slices.Contains(taken, spec.Name) {
			return fmt.Errorf("a setting cannot be named %q, which is empty or taken", spec.Name)
		}
		taken = append(slices.Clip(taken), spec.Name)
		for part := &spec; part != nil; part = part.Elem {
			if !slices.Contains(kinds, part.Kind) {
				return fmt.Errorf("setting %q is of the kind %q, which this weft does not know", spec.Name, part.Kind)
			}
			if err := checkSettings(part.Fields, nil); err != nil {
				return err
			}
		}
	}
	return nil
}
