package loadfile

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/internal/place"
	"github.com/weft/weft/sdk"
)

type afterSuccess struct {
	MoveTo string `help:"The folder to move the files to. On a server, a relative one starts from the folder that they were looked for in." required:"true"`
}

// version is a file that has been read, and is yet to be moved. They are kept in the notes, which a successful run
// empties; so they outlive a run only once a user has said that its rows count as done.
type version struct {
	Path     string `json:"path"`
	Name     string `json:"name"`
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"` // in seconds, as servers have it, or finer on disk
}

func versionOf(f *place.File) version {
	v := version{f.Path, f.Name, f.Size, f.Modified.Unix()}
	if place.Scheme(f.Path) == "" {
		v.Modified = f.Modified.UnixNano()
	}
	return v
}

// folder returns where the files of a path go, with a slash at its end.
func (a *afterSuccess) folder(pattern string) string {
	origin, folder := place.Origin(pattern), a.MoveTo
	switch {
	case origin == "" || place.Scheme(folder) != "":
	case path.IsAbs(folder):
		folder = origin + folder
	default:
		outer, _ := splitAtZip(pattern)
		folder = origin + path.Join(fixedFolder(strings.TrimPrefix(outer, origin)), folder)
	}
	return strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
}

// check, like the methods below, may be called on nil.
func (a *afterSuccess) check(info sdk.Info, pattern string) *sdk.Problem {
	if a == nil {
		return nil
	}
	outer, _ := splitAtZip(pattern)
	folder, problem := a.folder(pattern), &sdk.Problem{Place: sdk.At("afterSuccess", "moveTo")}
	if place.Scheme(pattern) == "" && place.Scheme(folder) == "" {
		outer, folder = filepath.ToSlash(info.Path(outer)), filepath.ToSlash(info.Path(folder))+"/"
	}
	switch fixed := fixedFolder(outer); {
	case place.IsWeb(pattern):
		problem.Message = "a file on the web cannot be moved"
	case a.MoveTo == "":
		problem.Message = "moveTo names no folder"
	case place.Origin(folder) != place.Origin(outer) && (place.Scheme(folder) != "s3" || place.Scheme(outer) != "s3"):
		problem.Message = "moveTo must be on the same server as the files"
	case folder == fixed || glob.Matches(outer, folder+outer[len(fixed):]):
		problem.Message, problem.Hint = "the next run would find the files there, and read them again", "move them out of the glob's reach"
	default:
		return nil
	}
	return problem
}

func notedIn(op sdk.Op) (versions []version) {
	_ = json.Unmarshal(op.Info().Notes, &versions) // there are usually none
	return versions
}

// unread leaves out the files whose rows count as done.
func (a *afterSuccess) unread(op sdk.Op, found []*place.File) []*place.File {
	done := map[version]bool{}
	for _, v := range notedIn(op) {
		done[v] = a != nil
	}
	return slices.DeleteFunc(slices.Clone(found), func(f *place.File) bool { return done[versionOf(f)] })
}

func (a *afterSuccess) note(op sdk.Op, files []*place.File) error {
	if a == nil {
		return nil
	}
	versions := make([]version, len(files))
	for i, f := range files {
		versions[i] = versionOf(f)
	}
	notes, err := json.Marshal(versions)
	if err != nil {
		return err
	}
	op.FinishLater()
	return op.SaveNotes(notes)
}

func (a *afterSuccess) archive(ctx context.Context, op sdk.Op, where place.Writable, pattern string) error {
	if err := op.Permit(ctx, sdk.Repeatable); err != nil {
		return err
	}
	for _, read := range notedIn(op) {
		now, err := where.List(ctx, read.Path)
		if err != nil {
			return err
		}
		if len(now.Files) != 1 || now.Files[0].Path != read.Path {
			continue // another node has moved it
		}
		now.Files[0].Name = read.Name
		if versionOf(now.Files[0]) != read {
			op.Log().Info(read.Path + " has changed since it was read, so it stays for the next run")
			continue
		}
		target, err := freeName(ctx, where, a.folder(pattern)+read.Name, op.Info().Run.ID)
		if err == nil {
			err = where.Move(ctx, read.Path, target)
		}
		if err != nil {
			return fmt.Errorf("the rows are written, but %s could not be moved: %w", read.Path, err)
		}
		op.Log().Info("moved " + read.Path + " to " + target)
	}
	return op.SaveNotes(nil)
}

// freeName keeps an earlier file of the same name.
func freeName(ctx context.Context, where place.Place, wanted, run string) (string, error) {
	if there, err := where.List(ctx, wanted); err != nil && !place.IsNotFound(err) {
		return "", err
	} else if len(there.Files) == 0 {
		return wanted, nil
	}
	folder, name := path.Split(wanted)
	stem, extensions, _ := strings.Cut(name, ".")
	return strings.TrimSuffix(folder+stem+"-"+run+"."+extensions, "."), nil
}
