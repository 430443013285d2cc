package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/daemon/internal/carry"
	"github.com/weft/weft/sdk/table"
)

// Status is how a run or a node ended.
type Status string

// A run is never skipped, and only a [Progress] is running.
const (
	Running   Status = "running"
	Succeeded Status = "succeeded"
	Failed    Status = "failed"
	Skipped   Status = "skipped"
)

// Report is what a run did. It holds no secret.
type Report struct {
	ID       string      `json:"id"`
	Workflow string      `json:"workflow"`
	Env      string      `json:"env,omitempty"`
	Status   Status      `json:"status"`
	Duration Duration    `json:"durationMs"`
	Nodes    NodeReports `json:"nodes"`
	// Progress is what the nodes want kept for the next run. It is empty unless the run succeeded, and is never shown.
	Progress carry.Progress `json:"-"`
	// Shapes are for [carry.Shapes.After].
	Shapes carry.Shapes `json:"-"`
}

// NodeReports lists each node after those that feed it. In JSON it is an object, by id, in that order.
type NodeReports []NodeReport

// AtFault returns the place of the first node that failed by itself, or else of the first that failed, or else -1.
// Where sinks commit together, one that only followed may stand before the cause.
func (n NodeReports) AtFault() int {
	if at := slices.IndexFunc(n, func(node NodeReport) bool { return node.Error != nil && node.Error.Cause == node.ID }); at >= 0 {
		return at
	}
	return slices.IndexFunc(n, func(node NodeReport) bool { return node.Error != nil })
}

// NodeReport is what one node did.
type NodeReport struct {
	ID         string           `json:"-"`
	Type       string           `json:"type"`
	Status     Status           `json:"status"`
	RowsIn     int64            `json:"rowsIn"` // on the wires that it read
	RowsOut    int64            `json:"rowsOut"`
	Start      Duration         `json:"startMs"` // from the run's
	Duration   Duration         `json:"durationMs"`
	Attempts   int              `json:"attempts"`
	Error      *ErrorReport     `json:"error,omitempty"`
	Exceptions *ExceptionReport `json:"exceptions,omitempty"`
	// Controls are the tables of its control ports, each of one row or none.
	Controls map[string]*table.Batch `json:"-"`
}

// ErrorReport says why a node failed.
type ErrorReport struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Cause   string `json:"cause"` // the node that first raised or failed
}

// ExceptionReport counts the exceptions that a node raised, and shows the first few of each level.
type ExceptionReport struct {
	Error   int64    `json:"error"`
	Warning int64    `json:"warning"`
	Info    int64    `json:"info"`
	First   []Sample `json:"first"` // the worst first
}

// Counts words the three counts: "1 error, 2 warnings".
func (r *ExceptionReport) Counts() string {
	var parts []string
	for i, count := range []int64{r.Error, r.Warning, r.Info} {
		name := []string{"error", "warning", "info"}[i]
		if count > 1 && name != "info" {
			name += "s"
		}
		if count > 0 {
			parts = append(parts, strconv.FormatInt(count, 10)+" "+name)
		}
	}
	return strings.Join(parts, ", ")
}

// Sample is one exception.
type Sample struct {
	Level   string `json:"level"`
	Message string `json:"message"`
	Row     int64  `json:"row,omitempty"`   // in the node's output, from 1; 0 if it has no row
	Cells   string `json:"cells,omitempty"` // the start of that row
}

// MarshalJSON keeps the order of the nodes.
func (n NodeReports) MarshalJSON() ([]byte, error) {
	object := []byte{'{'}
	for i, node := range n {
		entry, err := json.Marshal(map[string]NodeReport{node.ID: node})
		if err != nil {
			return nil, err
		}
		if i > 0 {
			object = append(object, ',')
		}
		object = append(object, entry[1:len(entry)-1]...)
	}
	return append(object, '}'), nil
}

// UnmarshalJSON keeps the order of the nodes too.
func (n *NodeReports) UnmarshalJSON(object []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return err
		}
		node := NodeReport{ID: fmt.Sprint(key)}
		if err := decoder.Decode(&node); err != nil {
			return err
		}
		*n = append(*n, node)
	}
	return nil
}

// Duration is whole milliseconds in JSON.
type Duration time.Duration

// MarshalJSON writes the milliseconds.
func (d Duration) MarshalJSON() ([]byte, error) {
	return strconv.AppendInt(nil, time.Duration(d).Milliseconds(), 10), nil
}

// UnmarshalJSON reads the milliseconds.
func (d *Duration) UnmarshalJSON(text []byte) error {
	millis, err := strconv.ParseInt(string(text), 10, 64)
	*d = Duration(time.Duration(millis) * time.Millisecond)
	return err
}
