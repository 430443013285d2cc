package xlsx

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
	"github.com/weft/weft/sdk/table"
)

// A limit on the size of files stands for a full disk.
func TestAFullDiskHasTheCodeIO(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	target, err := os.CreateTemp(t.TempDir(), "")
	if err != nil {
		t.Fatal(err)
	}
	defer target.Close()
	const room = 4 << 20
	var usual syscall.Rlimit
	_, err = target.Seek(room, io.SeekStart)
	if err := errors.Join(err, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual)); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()

	// In XML an ampersand takes five bytes, so excelize goes to disk before the spool does.
	row := sdktest.Table("t:text", `"`+strings.Repeat("&", 30_000)+`"`)
	for rows, want := range map[int]string{1: "cannot write the workbook", 150: "cannot keep the sheet on disk", 600: "cannot be kept on disk"} {
		_, err := Write(t.Context(), target, []Sheet{{"S", table.NewReader(row.Schema(), slices.Repeat([]*table.Batch{row}, rows)...)}})
		if failure, ok := errors.AsType[*sdk.Failure](err); !ok || failure.Code != "io" || !strings.Contains(failure.Message, want) {
			t.Errorf("%d rows: %v", rows, err)
		}
	}
	if left, err := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Error(left, err)
	}
}
