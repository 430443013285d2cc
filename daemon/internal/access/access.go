// Package access is the roles that people and tokens have, and the folders that those hold for.
package access

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/weft/weft/internal/suggest"
)

// Role is a set of things that one may do. Each includes those before it.
type Role string

// The roles.
const (
	Viewer   Role = "viewer"   // workflows, and runs' statuses, codes and counts
	Analyst  Role = "analyst"  // rows, logs, messages and questions
	Operator Role = "operator" // run, pause, retry, cancel and accept
	Editor   Role = "editor"   // write workflows, and so reach every secret
)

// Roles lists them, the least first.
var Roles = []Role{Viewer, Analyst, Operator, Editor}

// Includes reports whether one who has the role has another too.
func (r Role) Includes(other Role) bool {
	return slices.Contains(Roles, other) && slices.Index(Roles, r) >= slices.Index(Roles, other)
}

// Grant is a role for the workflows in a folder and under it.
type Grant struct {
	Role   Role   `json:"role" enum:"viewer,analyst,operator,editor"`
	Folder string `json:"folder,omitempty" doc:"Without one, it holds for every workflow."`
}

// ParseGrant reads ROLE or ROLE:FOLDER.
func ParseGrant(text string) (Grant, error) {
	role, folder, hasFolder := strings.Cut(text, ":")
	if !slices.Contains(Roles, Role(role)) {
		names := make([]string, len(Roles))
		for i, known := range Roles {
			names[i] = string(known)
		}
		return Grant{}, fmt.Errorf("there is no role %q; %s", role, suggest.Hint(role, "the roles", names))
	}
	if folder = strings.TrimSuffix(folder, "/"); hasFolder && !isPlain(folder) {
		return Grant{}, fmt.Errorf("%q is no folder of workflows; write it from the workflows folder, like finance or finance/eu", folder)
	}
	return Grant{Role(role), folder}, nil
}

// isPlain reports whether a name leads just where its parts say.
func isPlain(name string) bool {
	return path.Clean(name) == name && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, ".") && !strings.Contains(name, `\`)
}

func (g Grant) String() string {
	if g.Folder == "" {
		return string(g.Role)
	}
	return string(g.Role) + ":" + g.Folder
}

// Grants are all that somebody has.
type Grants []Grant

// All allows everything.
var All = Grants{{Role: Editor}}

// Allow reports whether a role is held for a workflow. The name "" asks about every workflow.
func (g Grants) Allow(role Role, workflow string) bool {
	return slices.ContainsFunc(g, func(grant Grant) bool {
		return grant.Role.Includes(role) && (grant.Folder == "" || (isPlain(workflow) && strings.HasPrefix(workflow, grant.Folder+"/")))
	})
}

// AllowSomewhere reports whether a role is held for any folder.
func (g Grants) AllowSomewhere(role Role) bool {
	return slices.ContainsFunc(g, func(grant Grant) bool { return grant.Role.Includes(role) })
}

// Folders returns those that may be seen, or nil for all. There must be a grant.
func (g Grants) Folders() (folders []string) {
	for i := 0; i < len(g) && !g.Allow(Viewer, ""); i++ {
		folders = append(folders, g[i].Folder)
	}
	return folders
}

func (g Grants) String() string {
	texts := make([]string, len(g))
	for i, grant := range g {
		texts[i] = grant.String()
	}
	return strings.Join(texts, ", ")
}
