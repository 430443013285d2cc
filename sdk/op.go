package sdk

import (
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/weft/weft/sdk/table"
)

// Out is the data port that every node has.
const Out = "out"

// MaxStateBytes is the most that one operation's state may take, as JSON.
const MaxStateBytes = 64 << 10

// MaxNotesBytes is the most that one operation's notes may take.
const MaxNotesBytes = 64 << 20

// ReadsLastSuccess is what a node gives [Op.SaveNotes] to say that it chose its rows by [Run.LastSuccessAt], where its
// settings do not name that. weft then keeps a failed run's rows from reaching an [Unrepeatable] effect twice.
const ReadsLastSuccess = "lastSuccessAt"

// Op is a running operation's view of its run. Its methods may be called from several goroutines.
// weft implements it, and may add methods.
type Op interface {
	// Info describes the operation's place in its workflow and run.
	Info() Info

	// Rows opens the row set, once. It waits until the columns are known.
	// For each formula expression given, the table has one more column, last, that holds its values.
	Rows(ctx context.Context, expressions ...string) (table.Reader, error)

	// Table opens a named table from its first row, any number of times. It needs [Spec.ReadsTables].
	// Opening a wire counts as reading it: if it does not end clean, the node fails whatever Run returns.
	// A reader need not be read to its end.
	Table(ctx context.Context, handle string) (table.Reader, error)

	// ReleaseTables promises that no further table will be opened, so that weft can let go of rows that the open
	// readers have passed. Call it as early as possible.
	ReleaseTables()

	// Output announces a data port's columns, once, and returns its writer.
	// A port that is never announced is a table with no columns.
	Output(port string, schema table.Schema) (table.Writer, error)

	// Raise records an exception. To tie it to a row, add it to that row with table.Batch.WithExceptions.
	Raise(level table.Level, message string) table.Exception

	// Permit waits until every table opened so far has ended clean, and the operations before this one have
	// succeeded without a warning or error. Only if it returns nil may the node commit or have any other effect.
	// Open readers stay usable, so a node that cannot stage its effect may ask before it reads.
	Permit(ctx context.Context, effect Effect) error

	// SaveState gives the next run's [Info.State], whole. It is kept only if this attempt and then the whole run
	// succeed, and the last call counts. It refuses more than [MaxStateBytes], or a secret: return that error.
	SaveState(state table.Record) error

	// SaveNotes gives the next run's [Info.Notes], for what is too large for the state and means nothing to a user,
	// such as hashes. They are kept and forgotten with the state. It refuses more than [MaxNotesBytes], or a secret.
	SaveNotes(notes []byte) error

	// FinishLater asks to be run once more if every node succeeds, as the run's last step, with [Info.Finishing] set.
	// That is the time to archive or acknowledge what was read. A preview never comes to it.
	FinishLater()

	// Cite says where a source's rows come from, for "weft why" and for messages about a row. It costs nothing unless
	// [Info.Cites].
	Cite(citation Citation)

	// Omit tells of rows that a source has left out for [Wanted.Filters]. They count as loaded all the same.
	Omit(rows int64)

	// Progress says how much of its work the operation has done, in any unit, for whoever is watching.
	Progress(done, total int64)

	// Log writes to the run's log.
	Log() *slog.Logger
}

// Citation says that the rows of [Out], from one on and until the next citation, follow each other in a source.
type Citation struct {
	Row    int64  // the first of them, counted from 0
	Source string // such as a file's name
	Unit   string // what the source counts in, such as "line"
	Number int64  // of that first row, in the source
}

// Effect says whether a node may be tried again once it has begun to act.
type Effect uint8

const (
	// Unrepeatable is an effect that would happen twice, such as an append or a message.
	Unrepeatable Effect = iota
	// Repeatable is an effect that is the same however often it is done, such as replacing a file.
	Repeatable
)

// Info describes an operation's place in its workflow and run.
type Info struct {
	Node   string // the node's id
	Dir    string // the absolute path of the workflow file's folder
	Wires  []Wire // in edge order
	Params table.Record
	Run    Run
	// HasRows is false where the row set is sure to be empty, as it is at the start of a node with several wires.
	HasRows bool
	// RowsHandle names the wire whose untouched rows are the row set, if there is one.
	RowsHandle string
	// Timeout is the node's timeout setting, or 0. weft enforces it.
	Timeout time.Duration
	// Trigger is the JSON that came with the run: an object or a list of objects, or nothing. It needs [Spec.ReadsTrigger].
	Trigger []byte
	// Traced means that the run is being recorded, so it is worth working out what to give [Op.Cite].
	Traced bool
	// State is what the operation saved with [Op.SaveState], as the last successful run left it. It is empty in a check.
	State table.Record
	// Notes are what it saved with [Op.SaveNotes], likewise.
	Notes []byte
	// Finishing is set in the run that [Op.FinishLater] asks for. Its state and notes are those just saved, and it has
	// no tables and no ports. If it fails, so does the node.
	Finishing bool

	// Shape is a source's columns in its last successful run, without those that had no values. weft checks today's
	// against them; a source may use them to settle what its data leaves open.
	Shape table.Schema
	// Timezone and RepeatedTime are a source's settings of those names. weft applies them to the datetimes that it gives.
	Timezone, RepeatedTime string
	// NewerThan is a source's expect.newerThan, or 0. It needs [Spec.ReadsFiles].
	NewerThan time.Duration

	// Wanted is what is read of the operation's data ports. Only a [Needer] or a type with [Spec.SkipsColumns] is told.
	Wanted Wanted
	// Describing means that only the columns of the ports are asked for, and the node is stopped once it has announced
	// them. It must be quick, and contact no server. A table with no columns, read or announced, is one that is unknown.
	Describing bool
	// Rehearsing means that a sink is to make every check of its rows, and then end with no permit, no output and no
	// contact with its target.
	Rehearsing bool
}

// Cites reports whether [Op.Cite] is of any use.
func (i Info) Cites() bool { return i.Traced || len(i.Shape) > 0 || i.Timezone != "" }

// Wire is a wire into a node.
type Wire struct {
	Handle  string
	Node    string // the id of the node that it comes from
	Control bool   // it comes from an error or notify port
	Skipped bool   // its node was skipped, so it reads as a table with no columns
	// AfterSink means that its rows are a sink's receipt, or were made from one.
	AfterSink bool
}

// Run describes one run of a workflow.
type Run struct {
	ID          string
	Workflow    string
	ScheduledAt time.Time // in the schedule's zone, so its date is the run's date
	StartedAt   time.Time
	// LastSuccessAt is the scheduled time of the latest run that succeeded, in UTC, or the start of 1970 if none has.
	LastSuccessAt time.Time
}

// Path resolves a path that is relative to the workflow's folder.
func (i Info) Path(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(i.Dir, path)
}

// Handles returns the names of the named tables, in edge order.
func (i Info) Handles() []string {
	handles := make([]string, len(i.Wires))
	for w, wire := range i.Wires {
		handles[w] = wire.Handle
	}
	return handles
}

// WriteBatch gives a port a table that is one batch.
func WriteBatch(op Op, port string, batch *table.Batch) error {
	out, err := op.Output(port, batch.Schema())
	if err != nil {
		return err
	}
	return out.Write(batch)
}

// WriteReceipt emits the one row that a sink gives after its commit.
func WriteReceipt(op Op, rows int64, target string) error {
	receipt := table.Record{{Name: "rows", Value: table.IntValue(rows)}, {Name: "target", Value: table.TextValue(target)}}
	return WriteBatch(op, Out, receipt.Batch())
}
