package message

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/plugins/internal/format"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// attachWritten gives each letter the file that attachment i names, under that name unless it is empty.
func (s *settings) attachWritten(ctx context.Context, op sdk.Op, i int, rowSet *table.Batch, letters []letter, names []string) error {
	a := s.Attach[i]
	paths, err := s.render(ctx, op, s.attachmentSource(i, "file", a.File), rowSet, letters)
	if err != nil {
		return err
	}
	written, err := targets(ctx, op)
	if err != nil {
		return err
	}
	fail := func(code, format string, args ...any) error {
		return &sdk.Failure{Place: sdk.At("attach", strconv.Itoa(i), "file"), Code: code, Message: fmt.Sprintf(format, args...)}
	}
	contents, recipients := map[string][]byte{}, map[string]string{}
	for at, shown := range paths {
		l, whole := &letters[at], op.Info().Path(shown)
		switch first, isRead := recipients[whole]; {
		case place.Scheme(shown) != "":
			return fail("badInput", "%s is not on this machine; write a copy to a local path, and attach that", shown)
		case !written[whole]:
			return fail("badInput", "no node that is wired to this one has written %q in this run; add the write-file node to from, and give its path", shown)
		case isRead && first != l.to && !a.AllRows:
			return fail("badInput", "both %s and %s would get %s; write a file for each with partitionBy, or set allRows = true", first, l.to, shown)
		case !isRead:
			if contents[whole], err = readLimited(whole); err != nil {
				return fail("io", "cannot read %s: %v", shown, err)
			}
			recipients[whole] = l.to
		}
		l.files = append(l.files, file{cmp.Or(names[at], filepath.Base(shown)), mediaTypeOf(shown), contents[whole]})
		if l.attachedBytes() > mostAttachedBytes {
			return fail("tooLarge", "%v", errTooLarge)
		}
	}
	return nil
}

func mediaTypeOf(name string) string {
	if choice := format.Of(name, ""); choice.Format != nil && choice.Compression == "" && choice.MediaType != "" {
		return choice.MediaType
	}
	return "application/octet-stream"
}

// targets returns the files that the receipts on the node's wires name. Only those may be attached, so that the
// message waits for the file, and a value in a row cannot choose any other on the machine.
func targets(ctx context.Context, op sdk.Op) (map[string]bool, error) {
	written := map[string]bool{}
	for _, wire := range op.Info().Wires {
		if !wire.AfterSink {
			continue
		}
		receipt, err := whole(op.Table(ctx, wire.Handle))
		if err != nil {
			return nil, err
		}
		if at := receipt.Schema().Find("target"); at >= 0 {
			for row := range receipt.Len() {
				written[op.Info().Path(receipt.Column(at).Value(row).String())] = true
			}
		}
	}
	return written, nil
}

// readLimited reads enough of a file to tell that it is too large.
func readLimited(path string) ([]byte, error) {
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, mostAttachedBytes+1))
}
