package explain_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/inspect/explain"
	"github.com/weft/weft/daemon/internal/inspect/record"
)

func TestATableThatIsTooLargeDoesNotStopLaterQuestions(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "run")
	must(0, os.Mkdir(folder, 0o700))
	must(0, os.WriteFile(filepath.Join(folder, "manifest.json"), []byte(`{"format": 1, "params": {}, "nodes": [
		{"id": "large", "operations": [{"role": "source", "tables": {"out": {"file": "1.frames"}}}]},
		{"id": "small", "operations": [{"role": "source", "tables": {}}]}
	]}`), 0o600))
	must(0, os.WriteFile(filepath.Join(folder, "1.frames"), nil, 0o600))
	must(0, os.Truncate(filepath.Join(folder, "1.frames"), 3<<30)) // a hole, which takes no room
	run := must(explain.New(t.Context(), must(record.Open("run", filepath.Dir(folder))), 0))
	if _, err := run.Table("large"); err == nil || !strings.Contains(err.Error(), "too much to hold") {
		t.Error(err)
	}
	if _, err := run.Table("small"); err != nil {
		t.Error(err)
	}
}
