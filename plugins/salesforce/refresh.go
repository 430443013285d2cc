package salesforce

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/weft/weft/internal/stage"
)

// tokenFile keeps the latest refresh token of an org that gives a new one at each login, and revokes them all if an old
// one comes back. A node's state will not do: a failed run or a preview drops it, and other workflows cannot see it.
//
// The token in the settings names the file and encrypts it. So the file is worth nothing alone, and a new token in the
// settings starts afresh.
type tokenFile struct {
	path, configured string
	cipher           cipher.AEAD
}

func newTokenFile(folder, configured string) (*tokenFile, error) {
	name, key := sha256.Sum256([]byte("name\x00"+configured)), sha256.Sum256([]byte("key\x00"+configured))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, err
	}
	sealer, err := cipher.NewGCMWithRandomNonce(block)
	return &tokenFile{filepath.Join(folder, "salesforce-"+hex.EncodeToString(name[:16])), configured, sealer}, err
}

// Use lets one login at a time, of any process, exchange the latest token.
func (f *tokenFile) Use(ctx context.Context, exchange func(current string) (next string, _ error)) error {
	lock := flock.New(f.path + ".lock")
	defer lock.Close()
	// A token that never rotates needs no folder, so this alone is no failure.
	unwritable := os.MkdirAll(filepath.Dir(f.path), 0o755)
	if unwritable == nil {
		_, unwritable = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	current, err := f.read()
	if err != nil {
		return err
	}
	if current != f.configured {
		// It is known to rotate, so it is not spent unless its successor can be kept.
		if err := f.write(current, unwritable); err != nil {
			return fmt.Errorf("the next refresh token could not be kept, so weft did not log in: %w; make room, or let weft write to tokenFolder", err)
		}
	}
	next, err := exchange(current)
	if err != nil || cmp.Or(next, current) == current {
		return err
	}
	if err := f.write(next, unwritable); err != nil {
		return fmt.Errorf("the org has replaced the refresh token, and the new one cannot be kept: %w; set tokenFolder to a folder that weft can write, and authorize again for a new refreshToken", err)
	}
	return nil
}

func (f *tokenFile) read() (string, error) {
	sealed, err := os.ReadFile(f.path)
	if folder, _ := os.Stat(filepath.Dir(f.path)); errors.Is(err, fs.ErrNotExist) || folder == nil || !folder.IsDir() {
		return f.configured, nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot read the latest refresh token: %w", err)
	}
	token, err := f.cipher.Open(nil, nil, sealed, nil)
	if err != nil {
		return "", fmt.Errorf("the latest refresh token in %s is damaged; authorize again for a new refreshToken", f.path)
	}
	return string(token), nil
}

func (f *tokenFile) write(token string, unwritable error) error {
	if unwritable != nil {
		return unwritable
	}
	staged, err := stage.Create(f.path)
	if err != nil {
		return err
	}
	defer staged.Discard()
	_, err = staged.Write(f.cipher.Seal(nil, nil, []byte(token), nil))
	if err := cmp.Or(err, staged.Sync()); err != nil {
		return err
	}
	if err := staged.Commit(); err != nil {
		return err
	}
	_ = staged.SyncFolders() // not every file system can, and the token is in place
	return nil
}
