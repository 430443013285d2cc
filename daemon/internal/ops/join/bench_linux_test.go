package join_test

import (
	"fmt"
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/weft/weft/daemon/internal/engine"
	"github.com/weft/weft/daemon/internal/flowtest"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// spreadRows has ranges from n to m that are 10 long on average, over ten times as many numbers as it has rows.
func spreadRows(seed uint64, rows int) *table.Batch {
	random := rand.New(rand.NewPCG(seed, 0))
	starts, ends := make([]int64, rows), make([]int64, rows)
	for i := range rows {
		starts[i] = random.Int64N(10 * int64(rows))
		ends[i] = starts[i] + random.Int64N(20)
	}
	schema := table.Schema{{Name: "n", Type: table.Int}, {Name: "m", Type: table.Int}}
	return table.NewBatch(schema, []*table.Column{table.NewInts(table.Int, starts, nil), table.NewInts(table.Int, ends, nil)}, rows)
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func BenchmarkPairs(b *testing.B) {
	const tolerance = "where = 'abs(l.n - r.n) <= 5'"
	for _, job := range []struct {
		name, settings string
		memory         sdk.ByteSize
	}{
		{"range", "where = 'l.n >= r.n && l.n <= r.m'", 0},
		{"tolerance", tolerance, 0},
		{"oneToOne", tolerance + "\nclosest = 'abs(l.n - r.n)'\noneToOne = true", 0},
		{"toleranceOnDisk", tolerance, 32 << 20},
	} {
		for _, rows := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(job.name, "/", rows), func(b *testing.B) {
				flow := flowtest.Flow{
					Text:    joinFlow(job.settings),
					Sources: map[string]*table.Batch{"a": spreadRows(1, rows), "b": spreadRows(2, rows)},
					Options: engine.Options{BatchRows: 1 << 16, Memory: job.memory},
				}
				before := processorTime(b)
				for b.Loop() {
					result := flow.Run(b.Context(), b)
					if result.Status != engine.Succeeded {
						b.Fatal(result.Log)
					}
					b.ReportMetric(float64(result.Captured["save"].Len()), "pairs")
				}
				b.ReportMetric((processorTime(b)-before).Seconds()/float64(b.N), "cpu-s/op")
			})
		}
	}
}
