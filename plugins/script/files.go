package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/internal/suggest"
	"github.com/weft/weft/scripts"
	"github.com/weft/weft/sdk"
)

const (
	// Every file is in a namespace of weft's, so esbuild itself never looks at the disk.
	namespace    = "weft"
	inlineName   = "code"
	helperPrefix = "weft/"
	maxFileBytes = 8 << 20
)

// files is where a script and its imports come from. Names are relative to the workflow's folder.
type files struct {
	dir              string
	entry, entryText string
}

func newFiles(s *settings, info sdk.Info) (*files, error) {
	if s.File == "" {
		return &files{dir: info.Dir, entry: inlineName, entryText: s.Code}, nil
	}
	name, err := filepath.Rel(info.Dir, info.Path(s.File))
	if err != nil {
		name = s.File
	}
	text, err := readSource(os.Open(info.Path(s.File)))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no script file %s", info.Path(s.File))
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the script %s: %w", s.File, err)
	}
	return &files{dir: info.Dir, entry: filepath.ToSlash(name), entryText: text}, nil
}

func readSource(file fs.File, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxFileBytes:
		return "", fmt.Errorf("it is larger than %s", sdk.ByteSize(maxFileBytes))
	case !utf8.Valid(charset.Text(text)):
		return "", errors.New("it is not UTF-8; save it again with that encoding")
	}
	return string(charset.Text(text)), nil
}

// source is an imported file, which resolving it has already read.
type source struct {
	text     string
	isHelper bool
}

func (f *files) plugin(footer string) api.Plugin {
	return api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.Kind == api.ResolveEntryPoint {
				return api.OnResolveResult{Path: f.entry, Namespace: namespace, PluginData: source{text: f.entryText + footer}}, nil
			}
			name, found, err := f.resolve(args.Path, args.Importer, args.PluginData.(source).isHelper)
			return api.OnResolveResult{Path: name, Namespace: namespace, PluginData: found}, err
		})
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			found := args.PluginData.(source)
			return api.OnLoadResult{Contents: &found.text, Loader: loaderFor(args.Path), PluginData: found}, nil
		})
	}}
}

func loaderFor(name string) api.Loader {
	switch strings.ToLower(path.Ext(name)) {
	case ".ts", ".mts":
		return api.LoaderTS
	case ".json":
		return api.LoaderJSON
	}
	return api.LoaderJS
}

func (f *files) resolve(specifier, importer string, fromHelper bool) (string, source, error) {
	relative := strings.HasPrefix(specifier, "./") || strings.HasPrefix(specifier, "../")
	switch {
	case strings.HasPrefix(specifier, helperPrefix), relative && fromHelper:
		return resolveHelper(strings.TrimPrefix(strings.TrimPrefix(specifier, helperPrefix), "./"))
	case !relative:
		return "", source{}, fmt.Errorf(`cannot import %q: a script imports files of the workflow's folder, such as "./lib.js", and weft's helpers, such as "weft/money"`, specifier)
	}
	name := path.Join(path.Dir(importer), specifier)
	if !filepath.IsLocal(name) {
		return "", source{}, fmt.Errorf("cannot import %q: it is outside the workflow's folder", specifier)
	}
	for _, candidate := range []string{name, name + ".ts", name + ".js", strings.TrimSuffix(name, ".js") + ".ts", name + "/index.ts", name + "/index.js"} {
		if stat, err := os.Stat(filepath.Join(f.dir, candidate)); err != nil || !stat.Mode().IsRegular() {
			continue
		}
		// OpenInRoot also refuses a symbolic link that leads out.
		text, err := readSource(os.OpenInRoot(f.dir, candidate))
		if err != nil {
			return "", source{}, fmt.Errorf("cannot import %q from within the workflow's folder: %w", specifier, err)
		}
		return candidate, source{text: text}, nil
	}
	return "", source{}, fmt.Errorf("cannot import %q: there is no file %s", specifier, name)
}

func resolveHelper(name string) (string, source, error) {
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".js"), ".ts")
	text, err := readSource(scripts.Helpers.Open(name + ".ts"))
	if err != nil {
		known, _ := fs.Glob(scripts.Helpers, "*.ts")
		for i := range known {
			known[i] = helperPrefix + strings.TrimSuffix(known[i], ".ts")
		}
		err = fmt.Errorf("there is no helper %q; %s", helperPrefix+name, suggest.Hint(helperPrefix+name, "the helpers", known))
	}
	return helperPrefix + name + ".ts", source{text: text, isHelper: true}, err
}

func (f *files) problems(messages []api.Message) []sdk.Problem {
	problems := make([]sdk.Problem, len(messages))
	for i, message := range messages {
		problems[i] = sdk.Problem{Place: sdk.At("file"), Message: message.Text}
		if f.entry == inlineName {
			problems[i].Place = sdk.At("code")
		}
		at := message.Location
		if at == nil {
			continue
		}
		before := at.LineText[:min(at.Column, len(at.LineText))]
		if file := strings.TrimPrefix(at.File, namespace+":"); file == inlineName {
			problems[i].Place = f.place(position{file, at.Line, len(utf16.Encode([]rune(before)))})
			problems[i].Length = max(at.Length, 1)
		} else {
			problems[i].Message = fmt.Sprintf("%s:%d:%d: %s", file, at.Line, utf8.RuneCountInString(before)+1, message.Text)
		}
	}
	return problems
}

// place finds a position in the setting code. Its column counts UTF-16 units, as a source map's does.
func (f *files) place(at position) sdk.Place {
	offset := 0
	for range at.line - 1 {
		offset += strings.IndexByte(f.entryText[offset:], '\n') + 1
	}
	for units := 0; units < at.column && offset < len(f.entryText); {
		r, size := utf8.DecodeRuneInString(f.entryText[offset:])
		units, offset = units+utf16.RuneLen(r), offset+size
	}
	return sdk.Place{Setting: []string{"code"}, Offset: offset, Length: 1}
}
