package s3

import (
	"bufio"
	"context"
	"io"

	"github.com/minio/minio-go/v7"

	"github.com/weft/weft/internal/scratch"
	"github.com/weft/weft/sdk"
)

// Replace is [sdk.ReplaceFile] for an object. The content is staged in a temporary file, and the server hears nothing
// before the permit. It shows an upload only once that is whole.
func (s *Settings) Replace(ctx context.Context, op sdk.Op, path string, write func(io.Writer) (rows int64, _ error)) error {
	client, err := s.connect()
	if err != nil {
		return failure(ctx, "write", path, err)
	}
	staged, err := scratch.Create()
	if err != nil {
		return sdk.Failf("io", "%v", err)
	}
	defer staged.Close()
	out := bufio.NewWriterSize(staged, 64<<10)
	rows, err := write(out)
	// The buffer keeps the file's first error.
	if err := out.Flush(); err != nil {
		return sdk.Failf("io", "cannot stage %s (set TMPDIR to a folder with room): %v", path, err)
	}
	if err != nil {
		return err
	}
	size, err := staged.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	bucket, key := split(path)
	_, err = client.PutObject(ctx, bucket, key, io.NewSectionReader(staged, 0, size), size, minio.PutObjectOptions{SendContentMd5: true})
	if err != nil {
		return failure(ctx, "write", path, err)
	}
	return sdk.WriteReceipt(op, rows, path)
}
