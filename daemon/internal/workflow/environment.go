package workflow

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const envFolder = "env"

var isEnvName = regexp.MustCompile(`^\w[\w.-]*$`).MatchString

// CheckEnv returns why a text cannot name an environment, if it cannot. The empty one stands for none.
func CheckEnv(name string) error {
	if name != "" && !isEnvName(name) {
		return fmt.Errorf("%.60q cannot name an environment; use the stem of a file in the folder %s, such as prod", name, envFolder)
	}
	return nil
}

// override is an environment's value for a parameter.
type override struct {
	entry
	source *source
}

// overrides reads the environment's file in each folder from the workflow's up. The nearest that has a key counts.
func (l *loader) overrides() map[string]override {
	if l.options.Env == "" {
		return nil
	}
	values, found, name := map[string]override{}, false, filepath.Join(envFolder, l.options.Env+".toml")
	for _, folder := range slices.Backward(l.folders()) {
		path := filepath.Join(folder, name)
		l.consult(path)
		text, err := Read(path)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
			continue
		} else if found = true; err != nil {
			l.add(Location{File: path}, sdk.Problem{Message: err.Error()})
			continue
		}
		file := read(path, text, Options{})
		if l.findings, l.mistakes = append(l.findings, file.findings...), l.mistakes+file.mistakes; file.root == nil {
			continue
		}
		entries := file.root.entries
		if params := file.root.child("params"); params != nil { // as a workflow has them
			entries = append(entries, params.entries...)
		}
		for _, e := range entries {
			values[e.key] = override{e, file.source}
		}
	}
	if !found && (l.caller == nil || len(l.params) > 0) {
		l.add(Location{File: l.source.path}, sdk.Problem{
			Message: fmt.Sprintf("there is no environment %q", l.options.Env), Hint: fmt.Sprintf("add %s to this file's folder, or to one above it", name),
		})
	}
	return values
}

// declaredType returns that of a default which an environment replaces. It expands nothing, since the secrets that
// the default names need not be set there.
func (l *loader) declaredType(param entry) table.Type {
	if param.value.kind == unstable.String {
		return table.Text
	}
	trial := &loader{source: l.source, options: l.options, dir: l.dir, workflow: &Workflow{Params: l.workflow.Params, Run: l.workflow.Run}}
	if param.value.kind == tableItem {
		_, typ := trial.computeParam(param, true)
		return typ
	}
	return trial.cell(param.value).Type()
}

// loadOverride settles a parameter as if its default were the environment's value, which must fit the declared type.
func (l *loader) loadOverride(declared entry, with override) {
	typ, own := l.declaredType(declared), l.source
	l.source = with.source
	defer func() { l.source = own }()
	l.loadParam(with.entry, typ)
}
