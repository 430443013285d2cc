package sdk

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/weft/weft/internal/stage"
)

// ReplaceFile is the whole commit of a sink that writes one file, at a path from the workflow's folder. It stages what
// write gives, asks for [Op.Permit], replaces the file in one step, and writes the receipt with write's count of rows.
// If anything fails, the file and its folders stay as they were.
func ReplaceFile(ctx context.Context, op Op, path string, write func(io.Writer) (rows int64, _ error)) error {
	staged, err := stage.Create(op.Info().Path(path))
	if err != nil {
		return cannotWrite(path, err)
	}
	defer staged.Discard()
	// The buffer gathers small pieces, and keeps the first error for a writer that does not look.
	out := bufio.NewWriterSize(stagedWriter{staged, path}, 16<<10)
	rows, err := write(out)
	if err != nil {
		return err
	}
	if err := cmp.Or(out.Flush(), cannotWrite(path, staged.Sync())); err != nil {
		return err
	}
	if err := op.Permit(ctx, Repeatable); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return cannotWrite(path, err)
	}
	if err := staged.SyncFolders(); err != nil {
		op.Log().Warn(path+" is written, but a power cut could still undo that", "error", err)
	}
	return WriteReceipt(op, rows, path)
}

type stagedWriter struct {
	file *stage.File
	path string
}

func (w stagedWriter) Write(data []byte) (int, error) {
	n, err := w.file.Write(data)
	return n, cannotWrite(w.path, err)
}

// cannotWrite words an error of the file system, without the staged file's name. It keeps nil.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		err = onLink.Err
	}
	return &Failure{Place: At("path"), Code: "io", Message: "cannot write " + path + ": " + err.Error()}
}
