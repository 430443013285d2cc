package sdk

// Targeter is a [Node] that can name the files and tables that it reads and writes. weft uses them for lineage, and to
// find two nodes that write one file, or a file that would be read back by the workflow that wrote it.
type Targeter interface {
	// Targets goes by the settings alone. It must contact no server.
	Targets(info Info) []Target
}

// Target is a file or a table, named as OpenLineage names a dataset. Neither name may hold a secret.
type Target struct {
	Namespace string `json:"namespace"` // such as "file", "s3://reports" or "postgres://db.example.com:5432"
	Name      string `json:"name"`      // such as an absolute path, a key, or "shop.public.orders"
	// Server tells apart stores that share a namespace, as those of two S3 endpoints do.
	Server  string `json:"server,omitempty"`
	Setting string `json:"setting,omitempty"` // the one that names it
	Access  Access `json:"access"`
	// IsGlob means that the name matches any number of files.
	IsGlob bool `json:"isGlob,omitempty"`
	// Hides means that the node's columns need not be the target's own, as where a query joins it or computes them.
	Hides bool `json:"hides,omitempty"`
	// Keys names the columns that tell its rows apart, one on a line, if the node knows of any.
	Keys string `json:"keys,omitempty"`
}

// Access is what a node does to a [Target].
type Access string

// A node that replaces its target leaves nothing of what another has written there.
const (
	Reads    Access = "reads"
	Changes  Access = "changes"
	Replaces Access = "replaces"
)
