package salesforce

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/weft/weft/internal/testenv/standin"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

func refresh(t *testing.T, org *standin.Salesforce, folder string) error {
	result, err := sdktest.Run(t.Context(), Type(), sdktest.Case{
		Info:     sdk.Info{Dir: folder},
		Settings: fmt.Sprintf(`{"url": %q, "query": %q, "clientId": "app", "clientSecret": "hush", "refreshToken": "first"}`, org.URL, query),
	})
	if shown := fmt.Sprint(result.Log, result.State, string(result.Notes), err); strings.Contains(shown, "rotated") {
		t.Error(shown)
	}
	return err
}

func keptTokens(t *testing.T, folder string) []string {
	paths, err := filepath.Glob(filepath.Join(folder, ".weft-state", "tokens", "salesforce-"+strings.Repeat("?", 32)))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestARotatingTokenOutlivesAFailedRunAndIsShared(t *testing.T) {
	org, folder := standin.NewSalesforce(t, contacts...), t.TempDir()
	org.RotateTokens, org.ExpireAtPage = true, 2
	if err := refresh(t, org, folder); err != nil {
		t.Fatal(err)
	}
	org.SetRecords(`"no record"`)
	if err := refresh(t, org, folder); !strings.Contains(fmt.Sprint(err), "not a record") {
		t.Fatal(err)
	}
	org.SetRecords()
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if err := refresh(t, org, folder); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	if kept, err := os.ReadFile(keptTokens(t, folder)[0]); err != nil || strings.Contains(string(kept), "rotated") {
		t.Error(string(kept), err)
	}
	// Another folder has only the first token, whose return revokes the latest too.
	for _, from := range []string{t.TempDir(), folder} {
		if err := refresh(t, org, from); !strings.Contains(fmt.Sprint(err), "the same tokenFolder") {
			t.Error(err)
		}
	}
}

func TestOnlyARotatingTokenNeedsItsFolder(t *testing.T) {
	org, folder := standin.NewSalesforce(t), t.TempDir()
	if err := errors.Join(os.WriteFile(filepath.Join(folder, ".weft-state"), nil, 0o600), refresh(t, org, folder)); err != nil {
		t.Fatal(err)
	}
	org = standin.NewSalesforce(t)
	org.RotateTokens = true
	if err := refresh(t, org, folder); !strings.Contains(fmt.Sprint(err), "set tokenFolder") {
		t.Error(err)
	}
}

func TestAKeptTokenIsNotPutAtRisk(t *testing.T) {
	org, folder := standin.NewSalesforce(t), t.TempDir()
	org.RotateTokens = true
	if err := refresh(t, org, folder); err != nil {
		t.Fatal(err)
	}
	path := keptTokens(t, folder)[0]
	kept, err := os.ReadFile(path)
	if err := errors.Join(err, os.WriteFile(path, kept[1:], 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := refresh(t, org, folder); !strings.Contains(fmt.Sprint(err), "is damaged") {
		t.Error(err)
	}
	if err := errors.Join(os.WriteFile(path, kept, 0o600), os.Remove(path+".lock"), os.Symlink("missing/lock", path+".lock")); err != nil {
		t.Fatal(err)
	}
	if err := refresh(t, org, folder); !strings.Contains(fmt.Sprint(err), "did not log in") {
		t.Error(err)
	}
	if err := errors.Join(os.Remove(path+".lock"), refresh(t, org, folder)); err != nil {
		t.Error(err)
	}
}
