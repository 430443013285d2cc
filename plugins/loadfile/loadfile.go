// Package loadfile is the load-file node: it reads a file, or all that a glob matches, as one table.
package loadfile

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/weft/weft/internal/cite"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/internal/zone"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return format.Offer(sdk.Define[settings](sdk.Spec{
		Type: "load-file", Role: sdk.Source, StateSettings: []string{"afterSuccess"}, ReadsFiles: true, SkipsColumns: true, Describes: true,
		Help:    "Reads a file such as CSV, JSON, XML, a workbook or Parquet, or every file that a glob matches, as one table.",
		Example: sdk.Example{Settings: `path = "people.csv"`, Files: map[string]string{"people.csv": "name,age\nInes,41\n"}},
	}))
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	if op.Info().Describing && place.Scheme(s.Path) != "" {
		return errors.New("its file is on a server")
	}
	where, err := s.Open(ctx, op.Info().Dir, s.Path)
	if err != nil {
		return err
	}
	defer where.Close()
	if op.Info().Finishing {
		return s.AfterSuccess.archive(ctx, op, where.(place.Writable), s.Path)
	}
	found, members, err := find(ctx, where, s.Path)
	if err != nil {
		return err
	}
	fresh := s.AfterSuccess.unread(op, found)
	var copies place.Copies
	defer copies.Close()
	for _, f := range fresh {
		if err := where.Fetch(ctx, f, &copies); err != nil {
			return err
		}
	}
	if len(fresh) > 0 {
		err = s.load(ctx, op, fresh, members, &copies)
	}
	if err == nil {
		return s.AfterSuccess.note(op, found)
	}
	// A file that is being written looks malformed, and that would be the wrong thing to report.
	if at := slices.IndexFunc(fresh, (*place.File).Changed); at >= 0 {
		return place.Changed(fresh[at].Path)
	}
	return err
}

// load takes the pattern of the files within archives, which may be empty.
func (s *settings) load(ctx context.Context, op sdk.Op, files []*place.File, members string, copies *place.Copies) error {
	if err := checkAge(op.Info(), files); err != nil && !op.Info().Describing {
		return err
	}
	if op.Info().Describing && format.IsLarge(files) && (members != "" || isZip(files[0].Path)) {
		return format.ErrTooLargeToDescribe
	}
	outer, _ := splitAtZip(s.Path)
	archives := unzipping{pattern: members, namesEach: isGlob(outer), copies: copies}
	files, err := archives.unzip(ctx, files)
	if err != nil {
		return err
	}
	rules, sized, problems := s.rules()
	if len(problems) > 0 {
		return format.Failure(&problems[0])
	}
	rules.Shape = op.Info().Shape
	if rules.Clock, err = zone.ClockOf(op.Info().Timezone, op.Info().RepeatedTime); err != nil {
		return err
	}
	l := &format.Load{Reading: &s.Reading, Op: op, Path: s.Path, Rules: rules, DecimalMark: s.DecimalMark, WantsLines: rules.Clock.Zone != nil || len(sized) > 0}
	for _, f := range files {
		name := f.Path
		if format.Of(name, "").Format == nil {
			name += f.Extension
		}
		choice, problem := s.Choose(name)
		if problem != nil {
			return format.Failure(problem)
		}
		if l.Files = append(l.Files, format.File{File: f, Choice: choice}); choice.Reader != l.Files[0].Reader {
			return sdk.Failf("badInput", "%s and %s cannot be read together; load each format in a node of its own, and union them", files[0].Path, f.Path)
		}
	}
	if len(sized) > 0 {
		l.Op = fixing{l.Op, sized, new(cite.Places)}
	}
	if err := s.addLabels(l); err != nil {
		return err
	}
	l.Op = wanting{l.Op, slices.Concat(slices.Collect(maps.Keys(s.Types)), l.Rules.Elsewhere.Names())}
	if _, hasHeader := l.Files[0].Reader.(format.Headed); op.Info().Describing && format.IsLarge(files) && !hasHeader {
		return format.ErrTooLargeToDescribe
	}
	return l.Files[0].Read(ctx, l)
}

// checkAge goes by the newest file, since a glob over a folder of daily files takes in old ones too.
func checkAge(info sdk.Info, files []*place.File) error {
	newest := slices.MaxFunc(files, func(a, b *place.File) int { return a.Modified.Compare(b.Modified) })
	if info.NewerThan == 0 || time.Since(newest.Modified) <= info.NewerThan {
		return nil
	}
	failure := sdk.Failf("shape", "%s was last changed at %s, which is not within the %s of expect.newerThan; a new one has not arrived",
		newest.Path, newest.Modified.UTC().Format(time.RFC3339), info.NewerThan)
	failure.Place = sdk.At("expect", "newerThan")
	if newest.Modified.IsZero() {
		failure.Message = "the server does not say when " + newest.Path + " was last changed; remove expect.newerThan"
	}
	return failure
}

// wanting has the columns read whose cells this node converts or fills in itself, since that may fail.
type wanting struct {
	sdk.Op
	columns []string
}

func (w wanting) Info() sdk.Info {
	info := w.Op.Info()
	if len(w.columns) > 0 {
		info.Wanted = info.Wanted.With(w.columns...)
	}
	return info
}
