package access

import (
	"path"
	"strings"
	"testing"
)

func FuzzAGrantReadsBackAndReachesOnlyItsFolder(f *testing.F) {
	for _, name := range []string{"finance/close", "finance/../hr/pay", "financed/x", "finance", `finance/..\hr`, "finance//x"} {
		f.Add("operator:finance/", name)
	}
	f.Add("editor:../x", "x")
	f.Add("owner", "x")
	f.Fuzz(func(t *testing.T, text, name string) {
		grant, err := ParseGrant(text)
		if err != nil {
			return
		}
		if again, err := ParseGrant(grant.String()); err != nil || again != grant {
			t.Errorf("%q reads back as %v: %v", text, again, err)
		}
		isInside := grant.Folder == "" || strings.HasPrefix(path.Clean(strings.ReplaceAll(name, `\`, "/")), grant.Folder+"/")
		if (Grants{grant}).Allow(Viewer, name) && !isInside {
			t.Errorf("%v reaches %q", grant, name)
		}
	})
}
