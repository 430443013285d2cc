package writefile

import (
	"context"
	"encoding/binary"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/colname"
	"github.com/weft/weft/internal/nfc"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/plugins/internal/format/xlsx"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const (
	mostGroups  = 100_000
	longestName = 255 // bytes, on most file systems
)

var placeholder = regexp.MustCompile(`\{([^{}/]*)\}`)

func (s *settings) partitionOf(name string) int {
	return slices.IndexFunc(s.PartitionBy, func(column string) bool { return colname.Fold(column) == colname.Fold(name) })
}

func (s *settings) checkPartitions() *sdk.Problem {
	used := make([]bool, len(s.PartitionBy))
	for _, found := range placeholder.FindAllStringSubmatch(s.Path, -1) {
		at := s.partitionOf(found[1])
		if at < 0 {
			return &sdk.Problem{
				Place: sdk.At("path"), Message: fmt.Sprintf("the path has %s, but partitionBy does not name that column", found[0]),
				Hint: fmt.Sprintf("for a file for each of its values, set partitionBy = [%q]; a parameter is written ${params.NAME}", found[1]),
			}
		}
		used[at] = true
	}
	switch unused := slices.Index(used, false); {
	case unused >= 0 && s.partitionOf(s.PartitionBy[unused]) != unused:
		return &sdk.Problem{Place: sdk.At("partitionBy"), Message: fmt.Sprintf("partitionBy names %q twice", s.PartitionBy[unused])}
	case unused >= 0:
		return &sdk.Problem{Place: sdk.At("partitionBy"), Message: fmt.Sprintf("the path has no {%s}, so the groups would share one file", s.PartitionBy[unused])}
	case placeholder.MatchString(place.Origin(s.Path)):
		return &sdk.Problem{Place: sdk.At("path"), Message: "a column cannot choose the server or the bucket"}
	}
	return nil
}

// pathPart writes a value as one name on any system. Different values stay different, and load-file reads them back.
func pathPart(v table.Value) string {
	text := string(nfc.Append(nil, v.String()))
	if text == "" {
		return format.NullFolder
	}
	// Windows takes names such as CON for devices.
	isReserved := text == format.NullFolder || (runtime.GOOS == "windows" && !filepath.IsLocal(text))
	var part strings.Builder
	for at, r := range text {
		// A dot in front would hide the file or lead upwards, and Windows drops one at the end.
		isFirst, isLast := at == 0, at == len(text)-1
		if unicode.IsControl(r) || strings.ContainsRune(`/\%:*?"<>|`, r) || (strings.ContainsRune(". ", r) && (isFirst || isLast)) || (isFirst && (r == '~' || isReserved)) {
			for _, b := range []byte(string(r)) {
				fmt.Fprintf(&part, "%%%02X", b)
			}
		} else {
			part.WriteRune(r)
		}
	}
	return part.String()
}

// partitions numbers the groups of rows, in order of first appearance.
type partitions struct {
	*settings
	columns []int            // of the table that is being read
	numbers map[string]int32 // by the texts of their values
	paths   []string
	owners  map[string]owner // of each path
	values  []*table.Builder // of each group
}

func (p *partitions) of(batch *table.Batch) ([]int32, error) {
	groups := make([]int32, batch.Len())
	var key []byte
	for row := range groups {
		key = key[:0]
		for _, at := range p.columns {
			start := len(key)
			key = batch.Column(at).Value(row).AppendCanonical(key)
			key = binary.AppendUvarint(append(key, 0), uint64(len(key)-start))
		}
		number, known := p.numbers[string(key)]
		if !known {
			var err error
			if number, err = p.add(batch, row); err != nil {
				return nil, err
			}
			p.numbers[string(key)] = number
		}
		groups[row] = number
	}
	return groups, nil
}

func (p *partitions) add(batch *table.Batch, row int) (int32, error) {
	parts := make([]string, len(p.columns))
	for i, at := range p.columns {
		parts[i] = pathPart(batch.Column(at).Value(row))
	}
	path := placeholder.ReplaceAllStringFunc(p.Path, func(braced string) string { return parts[p.partitionOf(braced[1:len(braced)-1])] })
	file, values := path, strings.Join(parts, "/")
	if place.Scheme(path) == "" && (runtime.GOOS == "darwin" || runtime.GOOS == "windows") {
		file = strings.ToLower(path)
	}
	fail := func(format string, args ...any) (int32, error) {
		return 0, &sdk.Failure{Place: sdk.At("partitionBy"), Code: "badInput", Message: fmt.Sprintf(format, args...)}
	}
	switch owner, taken := p.owners[file]; {
	case taken && owner.values == values:
		return owner.number, nil // the other Unicode form of a text
	case taken:
		return fail("the groups %q and %q would both be written to %s; put a / between the parts of the path, or make the values differ more", owner.values, values, path)
	case len(p.paths) == mostGroups:
		return fail("there are more than %d groups; use a column with fewer values", mostGroups)
	case slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return len(name) > longestName }):
		return fail("the value %.40q… is too long for a file's name; shorten it with left()", values)
	}
	number := int32(len(p.paths))
	p.owners[file], p.paths = owner{values, number}, append(p.paths, path)
	for i, at := range p.columns {
		p.values[i].Append(batch.Column(at).Value(row))
	}
	return number, nil
}

type owner struct {
	values string
	number int32
}

// fields returns the columns that divide the tables. Every table must have them, or each file would show all its rows.
func (s *settings) fields(tables []xlsx.Sheet) (table.Schema, error) {
	fields := make(table.Schema, len(s.PartitionBy))
	for i, name := range s.PartitionBy {
		fields[i].Name = name
		for _, sheet := range tables {
			schema := sheet.Rows.Schema()
			at, err := schema.Lookup(name)
			switch {
			case err != nil:
			case at < 0 || schema[at].Type == table.Null:
			case fields[i].Type == table.Null:
				fields[i] = schema[at]
			case fields[i].Type != schema[at].Type:
				err = fmt.Errorf("the column %q is %s, but %s in an earlier sheet; give them one type", name, schema[at].Type, fields[i].Type)
			}
			if err != nil && len(s.Sheets) > 0 {
				err = fmt.Errorf("sheet %q: %w", sheet.Name, err)
			}
			if err != nil {
				return nil, &sdk.Failure{Place: sdk.At("partitionBy"), Code: "columns", Message: err.Error()}
			}
		}
	}
	return fields, nil
}

// divide reads a table into its groups.
func (p *partitions) divide(rows table.Reader, sorted *groupSorter) error {
	defer sorted.finish()
	p.columns = p.columns[:0]
	for _, name := range p.PartitionBy {
		at, _ := rows.Schema().Lookup(name)
		p.columns = append(p.columns, at)
	}
	return table.Each(rows, func(batch *table.Batch) error {
		groups, err := p.of(batch)
		if err != nil {
			return err
		}
		return sorted.add(batch, groups)
	})
}

// stageGroups returns the receipt, which has a row for each file.
func (s *settings) stageGroups(ctx context.Context, staged place.Staging, job format.Job) (*table.Batch, error) {
	fields, err := s.fields(job.Tables)
	if err != nil {
		return nil, err
	}
	p := &partitions{settings: s, numbers: map[string]int32{}, owners: map[string]owner{}}
	receipt := table.Schema{{Name: "rows", Type: table.Int}, {Name: "target", Type: table.Text}}
	for _, field := range fields {
		if receipt.Find(field.Name) >= 0 {
			field.Name += "_2"
		}
		p.values, receipt = append(p.values, table.NewBuilder(field.Type, 0)), append(receipt, field)
	}
	sorted := make([]*groupSorter, len(job.Tables))
	for i, sheet := range job.Tables {
		sorted[i] = newGroupSorter(sheet.Rows.Schema())
		defer sorted[i].close()
		if err := p.divide(sheet.Rows, sorted[i]); err != nil {
			return nil, err
		}
	}
	counts, targets := make([]int64, len(p.paths)), table.NewBuilder(table.Text, len(p.paths))
	job.Log = slog.New(slog.DiscardHandler) // or it would say the same for each file
	for number, path := range p.paths {
		for i := range job.Tables {
			job.Tables[i].Rows = sorted[i].group(int64(number))
		}
		if counts[number], err = stage(ctx, staged, path, job); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		targets.Append(table.TextValue(path))
	}
	columns := []*table.Column{table.NewInts(table.Int, counts, nil), targets.Finish()}
	for _, values := range p.values {
		columns = append(columns, values.Finish())
	}
	return table.NewBatch(receipt, columns, len(counts)), nil
}
