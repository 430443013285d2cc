package sdk

import (
	"fmt"

	"github.com/weft/weft/sdk/table"
)

// Place points into a node's settings, so that weft can show the line of the workflow file.
// The zero Place is the node itself.
type Place struct {
	// Setting is the path to a setting, such as {"keys", "0", "left"}.
	Setting []string
	// Offset and Length mark bytes within that setting's text. With a Length of 0 the whole setting is meant.
	Offset, Length int
}

// At returns the place of a whole setting.
func At(setting ...string) Place { return Place{Setting: setting} }

// Problem is a mistake that a [Checker] found.
type Problem struct {
	Place
	Message string
	Hint    string // how to put it right; may be empty
	Warning bool   // the workflow is valid all the same
}

// Failure is an error that a workflow can act on: it becomes the row of the node's error port.
// Any other error that Run returns has the code "failed".
type Failure struct {
	Place
	Code    string // a stable word in lowerCamelCase
	Message string
	Fields  table.Record // further columns of the error row
}

// Failf returns a [Failure] with a code and a formatted message.
func Failf(code, format string, args ...any) *Failure {
	return &Failure{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Error returns the message.
func (f *Failure) Error() string { return f.Message }
