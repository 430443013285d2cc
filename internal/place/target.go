package place

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/weft/weft/internal/glob"
	"github.com/weft/weft/sdk"
)

// OnDisk is the namespace of this machine's files.
const OnDisk = "file"

// Target names what is at the setting path.
func (s Settings) Target(info sdk.Info, path string, access sdk.Access) sdk.Target {
	origin := Origin(path)
	t := sdk.Target{Namespace: origin, Name: strings.TrimPrefix(path, origin), Setting: "path", Access: access}
	_, host, _ := strings.Cut(origin, "://")
	if at := strings.LastIndexByte(host, '@'); at >= 0 {
		t.Server, host = host[:at], host[at+1:] // each user may see other files
	}
	switch Scheme(path) {
	case "":
		t.Namespace, t.Name = OnDisk, filepath.ToSlash(info.Path(path))
	case "s3":
		t.Name = strings.TrimPrefix(t.Name, "/")
		if s.S3 != nil {
			t.Server = strings.TrimSuffix(s.S3.Endpoint, "/")
		}
	case "sftp":
		t.Namespace, t.Server = "file://"+(&url.URL{Host: host}).Hostname(), t.Server+"@"+host
	default:
		t.Namespace, t.Server = Scheme(path)+"://"+host, ""
		t.Name, _, _ = strings.Cut(t.Name, "?")
	}
	t.IsGlob = access == sdk.Reads && glob.IsPattern(path) && !IsWeb(path)
	return t
}
