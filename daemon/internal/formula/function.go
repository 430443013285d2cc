package formula

import (
	"slices"
	"strings"

	"github.com/weft/weft/daemon/internal/formula/syntax"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// function declares a function, an operator or a statement: all that the checker, the binder and the reference
// page know of it.
type function struct {
	// signature gives the name and the number of arguments. Those after a [ are optional, and … allows more.
	signature string
	help      string
	example   string // over the sample tables of the reference page
	result    string // of the example: JSON, or for a statement the lines of a table
	takes     []need // for each argument; the last serves for the rest
	inPairs   bool   // further arguments come two at a time, and the last two needs serve for them
	reads     scope

	// It has one of these.
	bind  func(*call) *node
	act   func(*call) action
	stage func(*call, *cursor) step

	// check takes the place of the usual checks of a statement's arguments, which then have ownRole.
	check func(*checker, *syntax.Node)
	// aggregate is set for a function that only summarize, window and pivot know.
	aggregate func(*call) *part

	// wants gives the columns that a statement needs, given those that are wanted after it. Without it, they are those
	// and all that it names.
	wants func(u *usage, n *syntax.Node, after sdk.Wanted) sdk.Wanted

	name        string
	least, most int  // arguments; most is negative for any number
	needsOrder  bool // it is for window alone
}

// scope is a set of the things that are not there for every expression.
type scope uint8

const (
	theRow scope = 1 << iota
	theRowCount
)

// need says what an argument must be.
type need struct {
	role   role
	coerce func(*call, *node) *node
	valid  func(text string) error // for a text that is known before the run
	// An argument with ownRole that must be a constant has these.
	isValid func(table.Value) bool
	wanted  string
}

type role uint8

const (
	valueRole      role = iota
	nameRole            // a literal or a parameter
	variableRole        // the name that let gives to the next argument
	perElementRole      // sees each element of the first argument as current
	statementRole
	keyRole
	sortKeyRole // may be wrapped in desc
	ownRole     // the statement checks and binds it itself
	onceRole    // evaluated once for the row set, so it sees no row
)

// section is a part of the reference.
type section struct {
	title     string
	functions []*function
}

// These are filled in by init, since the functions refer back to them through the binder.
var (
	sections                                []section
	expressionFunctions, statementFunctions map[string]*function // by folded name; if and let are in both
	aggregatesByName                        = map[string]*function{}
)

func init() {
	sections = []section{
		{"Statements", slices.Concat(rowSetStatements, writeStatements, columnStatements)},
		{"Reports", reportStatements},
		{"Aggregates", aggregateFunctions},
		{"Windows", windowFunctions},
		{"Row", rowFunctions},
		{"Tables", tableFunctions},
		{"Logic", slices.Concat(logicFunctions, comparisons)},
		{"Text", slices.Concat(textFunctions, patternFunctions, nameFunctions)},
		{"Numbers", numberFunctions},
		{"Dates", slices.Concat(dateFunctions, calendarFunctions)},
		{"Lists", slices.Concat(listFunctions, perElementFunctions, summaryFunctions)},
		{"Conversion", conversions},
	}
	expressionFunctions, statementFunctions = map[string]*function{}, map[string]*function{}
	for _, s := range sections {
		for _, fn := range s.functions {
			if fn.readSignature(); fn.act != nil || fn.stage != nil {
				statementFunctions[syntax.Fold(fn.name)] = fn
			} else if fn.aggregate != nil {
				aggregatesByName[syntax.Fold(fn.name)], fn.needsOrder = fn, slices.Contains(windowFunctions, fn)
			} else {
				expressionFunctions[syntax.Fold(fn.name)] = fn
			}
		}
	}
}

// Entry describes a function or a statement to an editor.
type Entry struct {
	Name      string `json:"name"`
	Signature string `json:"signature"`
	Help      string `json:"help"`
	Example   string `json:"example"`
	Statement bool   `json:"statement"`
	Section   string `json:"section" doc:"Its heading in the reference. An aggregate may share its name with a function of lists."`
}

// Entries returns all that are called by a name.
func Entries() (entries []Entry) {
	for _, s := range sections {
		for _, fn := range s.functions {
			if fn.isWord() {
				entries = append(entries, Entry{fn.name, fn.signature, fn.help, fn.example, fn.act != nil || fn.stage != nil, s.title})
			}
		}
	}
	return entries
}

func (fn *function) readSignature() {
	name, params, isCall := strings.Cut(strings.TrimSuffix(fn.signature, ")"), "(")
	if words := strings.Fields(name); !isCall && len(words) == 3 {
		name, params = words[1], "a, b"
	} else if !isCall {
		params = "a"
	} else if strings.Contains(name, ".") {
		params = "x, " + params
	}
	count := func(params string) int {
		return len(strings.FieldsFunc(params, func(r rune) bool { return strings.ContainsRune(", []…", r) }))
	}
	required, _, _ := strings.Cut(params, "[")
	if fn.name, fn.least, fn.most = name, count(required), count(params); strings.Contains(params, "…") {
		fn.most = -1
	}
}

func (fn *function) isWord() bool { return strings.Contains(fn.signature, "(") }

func (fn *function) accepts(count int) bool {
	return count >= fn.least && (fn.most < 0 || count <= fn.most) && (!fn.inPairs || (count-fn.least)%2 == 0)
}

func (fn *function) need(arg int) need {
	switch last := len(fn.takes) - 1; {
	case arg <= last:
		return fn.takes[arg]
	case last < 0:
		return anything
	case fn.inPairs:
		return fn.takes[last-(arg-last)%2]
	default:
		return fn.takes[last]
	}
}

// calledBy returns the function, among known, that a call or a field names.
func calledBy(n *syntax.Node, known map[string]*function) *function {
	if n.Kind == syntax.Field {
		return known["x.prop"]
	}
	return known[syntax.Fold(n.Name)]
}

// FunctionNames lists the functions that an expression can call by name, in order.
func FunctionNames() []string { return namesIn(expressionFunctions) }

func namesIn(known map[string]*function) []string {
	var names []string
	for _, fn := range known {
		if fn.isWord() && !strings.Contains(fn.name, ".") {
			names = append(names, fn.name)
		}
	}
	slices.Sort(names)
	return names
}
