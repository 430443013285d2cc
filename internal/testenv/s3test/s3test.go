// Package s3test starts a real S3-compatible server for tests: SeaweedFS, in a temporary folder and on loopback.
package s3test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/weft/weft/internal/testenv/loopback"
)

// The server's only key, and its only bucket.
const (
	AccessKey = "weft"
	SecretKey = "only-for-tests"
	Bucket    = "data"
)

// ForTest starts a server that ends with the test, and returns its URL. Where there is none it skips the test, unless
// WEFT_TEST_NO_SKIP is set.
func ForTest(t testing.TB) (endpoint string) {
	t.Helper()
	program, err := exec.LookPath("weed")
	if missing := "there is no SeaweedFS here: put weed on PATH"; err != nil && os.Getenv("WEFT_TEST_NO_SKIP") == "" {
		t.Skip(missing)
	} else if err != nil {
		t.Fatal(missing)
	}
	folder := t.TempDir()
	keys := fmt.Sprintf(`{"identities": [{"name": "weft", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`, AccessKey, SecretKey)
	if err := os.WriteFile(filepath.Join(folder, "keys.json"), []byte(keys), 0o600); err != nil {
		t.Fatal(err)
	}
	server := exec.CommandContext(t.Context(), program, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=64", "-volume.max=50", "-volume.minFreeSpace=0", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=keys.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0")
	ports := loopback.FreePorts(t, 8)
	for i, service := range []string{"s3", "master", "volume", "filer"} {
		server.Args = append(server.Args, "-"+service+".port="+ports[2*i], "-"+service+".port.grpc="+ports[2*i+1])
	}
	var output strings.Builder
	server.Dir, server.Env, server.Stderr = folder, []string{"HOME=" + folder}, &output
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait() // it is killed
		close(ended)
	}()
	t.Cleanup(func() {
		<-ended
		if t.Failed() {
			t.Logf("SeaweedFS said last:\n%s", output.String()[max(output.Len()-2000, 0):])
		}
	})
	host := "127.0.0.1:" + ports[0]
	makeBucket(t, host, ended)
	return "http://" + host
}

// makeBucket waits for the server to start.
func makeBucket(t testing.TB, host string, ended <-chan struct{}) {
	client, err := minio.New(host, &minio.Options{Creds: credentials.NewStaticV4(AccessKey, SecretKey, ""), MaxRetries: 1})
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.After(90 * time.Second); ; {
		if err = client.MakeBucket(t.Context(), Bucket, minio.MakeBucketOptions{}); err == nil {
			return
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ended:
			t.Fatal("SeaweedFS ended as it started")
		case <-deadline:
			t.Fatalf("SeaweedFS did not start: %v", err)
		}
	}
}
