package place

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"
)

// homePrefix starts a path from the user's own folder.
const homePrefix = "/~/"

func (s *sftpSettings) open(ctx context.Context, dir, path string) (Place, error) {
	conn, err := s.dial(ctx, dir, path)
	if err != nil {
		return nil, err
	}
	server := &sftpServer{conn: conn, origin: Origin(path), release: context.AfterFunc(ctx, func() { conn.Close() })}
	if server.client, err = sftp.NewClient(conn, sftp.UseConcurrentWrites(true)); err != nil {
		server.Close()
		return nil, pathFailure("connection", "%s does not serve SFTP: %v", server.origin, err)
	}
	return server, nil
}

type sftpServer struct {
	conn    *ssh.Client
	client  *sftp.Client
	origin  string
	release func() bool
}

func (s *sftpServer) Close() {
	s.release()
	s.conn.Close()
}

// onServer returns the server's own name for a path, which is relative within the user's folder.
func (s *sftpServer) onServer(shown string) string {
	return strings.TrimPrefix(strings.TrimPrefix(shown, s.origin), homePrefix)
}

func (s *sftpServer) shown(name string) string {
	if name = filepath.ToSlash(name); path.IsAbs(name) {
		return s.origin + name
	}
	return s.origin + homePrefix + name
}

func (s *sftpServer) Stat(name string) (fs.FileInfo, error) {
	return s.client.Stat(filepath.ToSlash(name))
}

func (s *sftpServer) ReadDir(name string) (entries []fs.DirEntry, _ error) {
	files, err := s.client.ReadDir(filepath.ToSlash(name))
	for _, f := range files {
		entries = append(entries, fs.FileInfoToDirEntry(f))
	}
	return entries, err
}

func (s *sftpServer) List(ctx context.Context, pattern string) (Listing, error) {
	return findInTree(ctx, s, "", s.onServer(pattern), s.shown)
}

func (s *sftpServer) Fetch(ctx context.Context, f *File, copies *Copies) error {
	name := s.onServer(f.Path)
	kept, err := copies.Add(func(fresh func() io.Writer) error {
		remote, err := s.client.Open(name)
		if err == nil {
			defer remote.Close()
			_, err = remote.WriteTo(fresh())
		}
		if err != nil {
			return cmp.Or(ctx.Err(), readFailure(f.Path, err))
		}
		return nil
	})
	if err != nil {
		return err
	}
	// Some servers remove a file once it has been fetched, so only one that is still there is compared.
	if now, err := s.client.Stat(name); kept.size != f.Size || (err == nil && (now.Size() != f.Size || !now.ModTime().Equal(f.Modified))) {
		return Changed(f.Path)
	}
	f.Content = kept
	return nil
}

func (s *sftpServer) Move(_ context.Context, from, to string) error {
	if err := s.client.MkdirAll(path.Dir(s.onServer(to))); err != nil {
		return writeFailure(to, err)
	}
	return writeFailure(to, s.client.Rename(s.onServer(from), s.onServer(to)))
}

// Stage uploads every file under a hidden name before it renames any.
func (s *sftpServer) Stage() Staging {
	return &heldStaging{commit: func(ctx context.Context, files []heldFile) error {
		var drafts []string
		defer func() {
			for _, draft := range drafts {
				_ = s.client.Remove(draft) // only if the connection is still there
			}
		}()
		for _, f := range files {
			drafts = append(drafts, hiddenBeside(s.onServer(f.path)))
			if err := s.upload(drafts[len(drafts)-1], f); err != nil {
				return cmp.Or(ctx.Err(), writeFailure(f.path, err))
			}
		}
		for _, f := range files {
			if err := s.replace(drafts[0], s.onServer(f.path)); err != nil {
				return writeFailure(f.path, err)
			}
			drafts = drafts[1:]
		}
		return nil
	}}
}

func hiddenBeside(name string) string { return path.Join(path.Dir(name), ".weft-"+rand.Text()+".tmp") }

func (s *sftpServer) upload(draft string, f heldFile) error {
	if err := s.client.MkdirAll(path.Dir(draft)); err != nil {
		return err
	}
	old, statErr := s.client.Stat(s.onServer(f.path))
	if statErr == nil && !old.Mode().IsRegular() {
		return errors.New("it is not a regular file, so it cannot be replaced")
	}
	remote, err := s.client.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	if statErr == nil {
		_ = remote.Chmod(old.Mode().Perm()) // not every server has permissions
	}
	_, err = remote.ReadFrom(f.section())
	if _, syncs := s.client.HasExtension("fsync@openssh.com"); syncs && err == nil {
		err = remote.Sync()
	}
	return cmp.Or(err, remote.Close())
}

// replace takes one step where the server can. The protocol's own rename refuses a target that exists.
func (s *sftpServer) replace(draft, target string) error {
	if _, canReplace := s.client.HasExtension("posix-rename@openssh.com"); canReplace {
		return s.client.PosixRename(draft, target)
	}
	if _, err := s.client.Lstat(target); err != nil {
		return s.client.Rename(draft, target)
	}
	aside := hiddenBeside(target)
	if err := s.client.Rename(target, aside); err != nil {
		return err
	}
	if err := s.client.Rename(draft, target); err != nil {
		return errors.Join(err, s.client.Rename(aside, target))
	}
	return s.client.Remove(aside)
}
