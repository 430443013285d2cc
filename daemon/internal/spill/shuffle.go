package spill

import (
	"context"
	"slices"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Parts is how many parts a shuffle has.
const Parts = 1 << partBits

const (
	partBits = 6
	// Rows are gathered to this size before they are shared out, so that each part's piece is worth a write.
	gatherBytes = 4 << 20
	// Past this many cuts a part that is still too large has a few huge keys, which no cut can separate.
	deepestCut    = 3
	tooSmallToCut = 64 << 10
)

// Hash is table.KeySet.Hash of a batch's keys. It must not rely on which column is the batch's last.
type Hash func(*table.Batch) []int32

// Shuffle shares a table out into parts on disk, so that rows whose keys match are in one part, in their order.
// Each row gains a last column: its position in the table, by which [ByPosition] restores the order of results.
// Two shuffles whose hashes come from key sets of the same types put matching rows in parts of the same number.
type Shuffle struct {
	ctx    context.Context
	budget *Budget
	schema table.Schema
	hash   Hash
	depth  int

	spool        *sdk.Spool
	parts        [Parts]sequence
	rows         int64
	gathered     []*table.Batch
	gatheredSize int
}

// NewShuffle starts a shuffle of rows with that schema. Close it when done.
func NewShuffle(ctx context.Context, budget *Budget, schema table.Schema, hash Hash) *Shuffle {
	return &Shuffle{ctx: ctx, budget: budget, schema: WithPosition(schema), hash: hash, spool: OnDisk()}
}

// WithPosition adds the last column that shuffled rows have.
func WithPosition(schema table.Schema) table.Schema {
	return append(slices.Clone(schema), table.Field{Name: "position", Type: table.Int})
}

// Write adds the next rows.
func (s *Shuffle) Write(batch *table.Batch) error {
	return s.Add(Positioned(batch, s.schema, s.rows))
}

// Positioned adds to rows their positions, from first on. The schema is theirs [WithPosition].
func Positioned(batch *table.Batch, schema table.Schema, first int64) *table.Batch {
	positions := make([]int64, batch.Len())
	for i := range positions {
		positions[i] = first + int64(i)
	}
	return batch.WithColumns(schema, append(slices.Clone(batch.Columns()), table.NewInts(table.Int, positions, nil)))
}

// Positions returns the last column of rows that have them.
func Positions(batch *table.Batch) []int64 { return batch.Column(len(batch.Columns()) - 1).Ints() }

// Add is [Shuffle.Write] for rows that have their positions already.
func (s *Shuffle) Add(batch *table.Batch) error {
	s.gathered, s.rows = append(s.gathered, batch), s.rows+int64(batch.Len())
	if s.gatheredSize += batch.Size(); s.gatheredSize < gatherBytes {
		return nil
	}
	return s.flush()
}

func (s *Shuffle) flush() error {
	if len(s.gathered) == 0 {
		return nil
	}
	batch := table.Concat(s.schema, s.gathered...)
	s.gathered, s.gatheredSize = nil, 0
	var rows [Parts][]int32
	for row, hash := range s.hash(batch) {
		if hash < 0 {
			hash = int32(row) // it matches nothing, so it may go anywhere
		}
		// A key set places keys by the low bits of the hash, so the parts are told by a mix of them all.
		part := uint64(hash) * 0x9e3779b97f4a7c15 << (partBits * s.depth) >> (64 - partBits)
		rows[part] = append(rows[part], int32(row))
	}
	for part := range rows {
		if len(rows[part]) > 0 {
			if err := s.parts[part].add(s.spool, batch.Take(rows[part])); err != nil {
				return err
			}
		}
	}
	return s.ctx.Err()
}

// Part reads one part from its first row, any number of times. Nothing may be written afterwards.
func (s *Shuffle) Part(part int) (table.Reader, error) {
	err := s.flush()
	return s.reader(s.parts[part]), err
}

func (s *Shuffle) reader(part sequence) table.Reader {
	return &sequenceReader{s.ctx, s.spool, s.schema, part.numbers}
}

// Close removes the rows from disk.
func (s *Shuffle) Close() { s.spool.Close() }
