// Package place is where files are: on disk, in S3, on an SFTP server or on the web. To add one, implement [Place],
// give it a line in kinds, and its settings a field in [Settings].
package place

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/sdk"
)

// Place is a connection to one. Its methods take paths as the workflow writes them.
type Place interface {
	// List returns the file at a path, or else those that it matches as a glob, in name order. There may be none.
	List(ctx context.Context, path string) (Listing, error)
	// Fetch makes a file's content readable. A place other than the disk copies it.
	Fetch(ctx context.Context, f *File, copies *Copies) error
	Close()
}

// Writable is a [Place] that takes files too.
type Writable interface {
	Place
	// Stage starts a set of files, which stay out of sight until its commit.
	Stage() Staging
	// Move puts a file at another path, where there is none.
	Move(ctx context.Context, from, to string) error
}

// Staging is files that are to replace their targets. Always call Discard after.
type Staging interface {
	Add(path, mediaType string, write func(io.Writer) error) error
	// Commit readies every file, if it has not, before it replaces any.
	Commit(ctx context.Context) error
	Discard()
}

// Settings are embedded in those of whatever has a path. Only those of the path's own place count, so a parameter can
// switch between places.
type Settings struct {
	S3   *s3Settings   `name:"s3" help:"The server and the key for an s3:// path."`
	SFTP *sftpSettings `name:"sftp" help:"The login and the host key for an sftp:// path."`
	HTTP *httpSettings `name:"http" help:"The headers and the login for an https:// path."`
}

// kind is a sort of place, with its settings.
type kind interface {
	check(path string) *sdk.Problem
	open(ctx context.Context, dir, path string) (Place, error)
}

func (s Settings) kinds() map[string]kind {
	return map[string]kind{"": diskKind{}, "s3": s.S3, "sftp": s.SFTP, "https": s.HTTP, "http": s.HTTP}
}

var origin = regexp.MustCompile(`^([a-z][a-z0-9]+)://[^/]*`)

// Origin returns the scheme and the server or bucket that a path starts with, if it does.
func Origin(path string) string { return origin.FindString(path) }

// Scheme returns the word before a path's ://, or nothing for one on disk.
func Scheme(path string) string {
	if found := origin.FindStringSubmatch(path); found != nil {
		return found[1]
	}
	return ""
}

// IsWeb reports whether a path is a URL, which is never a glob, and can only be read.
func IsWeb(path string) bool { return Scheme(path) == "https" || Scheme(path) == "http" }

// Check says what is wrong with a path, or with the settings for it.
func (s Settings) Check(path string) *sdk.Problem {
	k, known := s.kinds()[Scheme(path)]
	if !known {
		return &sdk.Problem{Place: sdk.At("path"), Message: fmt.Sprintf("weft has no place %s://", Scheme(path)), Hint: "a path may start with s3://, sftp:// or https://"}
	}
	return k.check(path)
}

// Open connects to a path's place. Relative paths start from dir.
func (s Settings) Open(ctx context.Context, dir, path string) (Place, error) {
	if problem := s.Check(path); problem != nil {
		return nil, &sdk.Failure{Place: problem.Place, Code: "badInput", Message: problem.Message}
	}
	return s.kinds()[Scheme(path)].open(ctx, dir, path)
}

// Listing is what a path matches.
type Listing struct {
	Files []*File
	// OtherCase are those that would match too, but for their letter case.
	OtherCase []*File
	// Hint says where it looked, for when there are none.
	Hint string
}

// File is one version of a file.
type File struct {
	Path     string // as the workflow would write it
	Name     string // from the glob's last fixed folder, with slashes
	Size     int64
	Modified time.Time // zero if the place does not say
	// Extension, if set, is what the server says of a file whose name does not tell its format.
	Extension string

	Content // once it has been fetched
}

// Content is a file's bytes, which may be read any number of times.
type Content interface {
	// Open gives a reader whose reads in order end with io.EOF only if the file has not changed.
	Open() (Reader, error)
	// Changed reports whether a file that has been opened is now another, or gone.
	Changed() bool
}

// Reader is an open file.
type Reader interface {
	io.ReadCloser
	io.ReaderAt
	Size() int64
}

// Find is [Place.List] for a path that must have files.
func Find(ctx context.Context, p Place, path string) ([]*File, error) {
	switch found, err := p.List(ctx, path); {
	case err != nil:
		return nil, err
	case len(found.OtherCase) > 0:
		return nil, pathFailure("badInput", "%s", glob.OtherCaseMessage(path, found.OtherCase[0].Name))
	case len(found.Files) > 0:
		return found.Files, nil
	case glob.IsPattern(path):
		return nil, pathFailure(CodeNotFound, "no file matches %s%s", path, found.Hint)
	default:
		return nil, pathFailure(CodeNotFound, "there is no file %s%s", path, found.Hint)
	}
}

// CodeNotFound is that of a path with no file.
const CodeNotFound = "fileNotFound"

// IsNotFound reports whether err has that code.
func IsNotFound(err error) bool {
	failure, ok := errors.AsType[*sdk.Failure](err)
	return ok && failure.Code == CodeNotFound
}

func pathFailure(code, format string, args ...any) error {
	failure := sdk.Failf(code, format, args...)
	failure.Place = sdk.At("path")
	return failure
}

// Changed returns the failure of a file whose bytes did not stay the same.
func Changed(path string) error {
	return sdk.Failf("io", "%s changed while it was being read; run again once it is complete", path)
}
