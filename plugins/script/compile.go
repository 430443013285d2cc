package script

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/weft/weft/sdk"
)

const (
	bundleName = "script"
	// The bundle leaves its entry points in these two globals: those that it exports, and those that it only declares.
	exportsName  = "__weftExports"
	declaredName = "__weftDeclared"
	footer       = "\n;globalThis." + declaredName + ` = { run: typeof run === "function" ? run : null, row: typeof row === "function" ? row : null };`
	// To check a script without running it, a name that nothing declares is given this prefix.
	undeclaredPrefix = "__weftUndeclared_"

	noEntryPoint = "the script must define function run(ctx) or function row(row, ctx)"
)

// program is a script and its imports, bundled and compiled.
type program struct {
	*goja.Program
	bundle    string
	sourceMap *sourcemap.Consumer
	files     *files
	mayExport bool

	reads       *reads
	conversions map[file.Position]*conversion
}

func (s *settings) compile(info sdk.Info, onlyToCheck bool) (*program, []sdk.Problem) {
	files, err := newFiles(s, info)
	if err != nil {
		return nil, []sdk.Problem{{Place: s.place(), Message: err.Error()}}
	}
	result := build(files, footer, onlyToCheck)
	if len(result.Errors) > 0 {
		// An unclosed brace would be blamed on the footer.
		if plain := build(files, "", onlyToCheck); len(plain.Errors) > 0 {
			result = plain
		}
		return nil, files.problems(result.Errors)
	}
	p := &program{files: files, mayExport: strings.Contains(files.entryText, "export")}
	for _, output := range result.OutputFiles {
		if !strings.HasSuffix(output.Path, ".map") {
			p.bundle = string(output.Contents)
		} else if p.sourceMap, err = sourcemap.Parse("", output.Contents); err != nil {
			return nil, []sdk.Problem{{Place: s.place(), Message: "the script's source map is unreadable: " + err.Error()}}
		}
	}
	if err := p.load(); err != nil {
		if err.Setting == nil {
			err.Place = s.place()
		}
		return nil, []sdk.Problem{{Place: err.Place, Message: err.Message}}
	}
	return p, nil
}

func build(files *files, footer string, onlyToCheck bool) api.BuildResult {
	// Left alone, esbuild would supply a require of its own.
	define := map[string]string{"require": "globalThis.require"}
	if onlyToCheck {
		define["run"], define["row"] = undeclaredPrefix+"run", undeclaredPrefix+"row"
	}
	return api.Build(api.BuildOptions{
		EntryPoints: []string{files.entry}, Outfile: bundleName + ".js", Plugins: []api.Plugin{files.plugin(footer)},
		Bundle: true, Format: api.FormatIIFE, GlobalName: exportsName, Platform: api.PlatformNeutral, Define: define,
		Target: api.ES2022, Supported: map[string]bool{"async-generator": false, "for-await": false, "dynamic-import": false, "exponent-operator": false},
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		LegalComments: api.LegalCommentsNone, LogLevel: api.LogLevelSilent, TsconfigRaw: "{}",
	})
}

// load has goja compile the bundle. It is stricter than esbuild in places, such as regular expressions.
func (p *program) load() *sdk.Failure {
	tree, err := parser.ParseFile(nil, bundleName, p.bundle, 0, parser.WithDisableSourceMaps)
	if err == nil {
		p.reads, p.conversions = findReads(tree), findConversions(tree)
		guardArrayLengths(tree)
		shareCopies(tree)
		if constant := guardGrowth(tree); constant != nil {
			at := positionIn(tree.File, constant.Idx0())
			return p.failure(codeScript, bigIntTooLarge, p.locate(at.Line, at.Column))
		}
		p.Program, err = goja.CompileAST(tree, false)
	}
	if err == nil {
		return nil
	}
	if list, ok := errors.AsType[parser.ErrorList](err); ok && list[0].File != nil {
		at := list[0].File.Position(list[0].Offset)
		return p.failure(codeScript, list[0].Message, p.locate(at.Line, at.Column))
	}
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		at := syntax.File.Position(syntax.Offset)
		return p.failure(codeScript, syntax.Message, p.locate(at.Line, at.Column))
	}
	return p.failure(codeScript, err.Error(), nil)
}

// declares is for a program that was compiled only to check it.
func (p *program) declares(name string) bool {
	return !strings.Contains(p.bundle, "typeof "+undeclaredPrefix+name+` === "function"`)
}

func (p *program) mentions(word string) bool { return strings.Contains(p.bundle, word) }

var rowSetUse = regexp.MustCompile(`(\.rows\b|"rows")([^(]|$)|[{,]\s*rows\s*[,:}]`)

// mayReadRowSet reports whether the script seems to use ctx.rows, as opposed to a table's rows().
func (p *program) mayReadRowSet() bool { return rowSetUse.MatchString(p.bundle) }

var promiseUse = regexp.MustCompile(`async|Promise|eval|Function|constructor`)

// mayPromise reports whether the script names any way to make a promise, or to run code that could.
func (p *program) mayPromise() bool { return promiseUse.MatchString(p.bundle) }

// position is a place in one of the script's own files. Lines count from 1, and columns from 0.
type position struct {
	file         string
	line, column int
}

// locate maps a place in the bundle back to its source. It gives nothing for code that esbuild added.
func (p *program) locate(line, column int) []position {
	file, _, line, column, ok := p.sourceMap.Source(line, max(column-1, 0))
	if !ok {
		return nil
	}
	return []position{{strings.TrimPrefix(file, namespace+":"), line, column}}
}

func (p *program) locateStack(frames []goja.StackFrame) (stack []position) {
	for _, frame := range frames {
		at := frame.Position()
		if frame.SrcName() != bundleName || at.Line == 0 {
			continue
		}
		// goja knows no place for a loop that comes before anything else in its function, so that stands in.
		if before, _, found := strings.Cut(p.bundle, "function "+frame.FuncName()+"("); found && at.Line == 1 && at.Column == 1 {
			at.Line, at.Column = 1+strings.Count(before, "\n"), len(before)-strings.LastIndexByte(before, '\n')
		}
		stack = append(stack, p.locate(at.Line, at.Column)...)
	}
	return stack
}

// failure words a message with where it arose, innermost first.
func (p *program) failure(code, message string, stack []position) *sdk.Failure {
	const mostShown = 6
	failure := &sdk.Failure{Code: code, Message: message}
	shown := 0
	for i, at := range stack {
		if at.file == inlineName && failure.Length == 0 {
			failure.Place = p.files.place(at)
		}
		if shown == mostShown || (i > 0 && at == stack[i-1]) {
			continue
		}
		if shown++; shown == 1 {
			failure.Message += fmt.Sprintf(" (at %s:%d)", at.file, at.line)
		} else {
			failure.Message += fmt.Sprintf("\ncalled from %s:%d", at.file, at.line)
		}
	}
	return failure
}
