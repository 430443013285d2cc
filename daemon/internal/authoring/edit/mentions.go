package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
	"github.com/weft/weft/internal/setting"
	"github.com/weft/weft/sdk"
)

// renamer rewrites what names one handle in the settings of one node.
type renamer struct {
	*editor
	old, now string
	handles  []string
	spec     sdk.Spec // of the operation at hand
	depth    int      // of that operation's path
}

func (e *editor) renameMentions(id, old, now string) {
	r, node := &renamer{editor: e, old: old, now: now, handles: []string{old}, depth: 2}, []string{"nodes", id}
	for _, w := range e.wires[id] {
		r.handles = append(r.handles, w.Handle)
	}
	for _, key := range []string{"when", "merge"} {
		r.visit(below(node, key), &setting.Setting{Code: "formula"})
	}
	r.operation(node)
	operations, _ := e.document.Get(below(node, "operations")...)
	for i := range operations.Members {
		r.operation(below(node, "operations", strconv.Itoa(i)))
	}
}

func below(path []string, steps ...string) []string { return slices.Concat(path, steps) }

func (r *renamer) operation(path []string) {
	name, _ := r.document.Get(below(path, "type")...)
	at := slices.IndexFunc(r.types, func(typ sdk.NodeType) bool { return typ.Spec.Type == name.Text })
	if at < 0 {
		r.leave(path, "its type is unknown")
		return
	}
	r.spec, r.depth = r.types[at].Spec, len(path)
	r.visit(path, &setting.Setting{Fields: r.spec.Settings})
	switch r.spec.Type {
	case "schema":
		r.schema(path)
	case "script":
		if file, given := r.document.Get(below(path, "file")...); given {
			r.leave(below(path, "file"), fmt.Sprintf("the script %s may read ctx.tables", file.Text))
		}
	}
}

func (r *renamer) leave(path []string, reason string) {
	r.leftovers = append(r.leftovers, Leftover{path, reason})
}

func (r *renamer) visit(path []string, spec *setting.Setting) {
	value, _ := r.document.Get(path...)
	if value.Kind == tomledit.Text {
		if text := r.rewrite(path, spec, value.Text); text != value.Text {
			r.document = r.document.With(path, tomledit.TextValue(text))
		}
	}
	for i, member := range value.Members {
		if field := slices.IndexFunc(spec.Fields, func(f setting.Setting) bool { return f.Name == member.Key }); field >= 0 {
			r.visit(below(path, member.Key), &spec.Fields[field])
		} else if spec.Elem != nil {
			r.visit(below(path, cmp.Or(member.Key, strconv.Itoa(i))), spec.Elem)
		}
	}
}

func (r *renamer) rewrite(path []string, spec *setting.Setting, text string) string {
	whole := true
	switch name := r.spec.Type + " " + path[min(r.depth, len(path)-1)]; {
	case spec.Code == "formula", spec.Code == "expression":
		text, whole = inFormula(text, r.old, r.now)
	case spec.Code == "jinja":
		text, whole = inTemplate(text, r.old, r.now)
	case spec.Code == "javascript" && (strings.Contains(text, r.old) || strings.Contains(text, "tables")):
		r.leave(path, "the script may read ctx.tables")
	case text != r.old || r.spec.Type == "schema":
	case name == "write-file sheets", name == "message attach" && spec.Name == "table":
		return r.now
	case r.spec.ReadsTables:
		r.leave(path, "it has the old name, and may mean the wire")
	}
	if !whole {
		r.leave(path, "it has a mistake, or picks a table by a name that it works out")
	}
	return text
}

// schema rewrites source paths, where the longest handle that fits is the one meant, and the keys of match.
func (r *renamer) schema(path []string) {
	properties, _ := r.document.Get(below(path, "properties")...)
	for i, property := range properties.Members {
		source, given := property.Value.Get("source")
		if !given {
			source, _ = property.Value.Get("name")
		}
		field, names := strings.CutPrefix(source.Text, r.old+".")
		longer := func(handle string) bool {
			return len(handle) > len(r.old) && strings.HasPrefix(source.Text, handle+".")
		}
		at := below(path, "properties", strconv.Itoa(i), "source")
		if names && !slices.ContainsFunc(r.handles, longer) {
			r.document = r.document.With(at, tomledit.TextValue(r.now+"."+field))
		} else if strings.HasPrefix(source.Text, r.now+".") {
			r.leave(at, "it starts with the new name, so it now reads from the wire")
		}
	}
	match, _ := r.document.Get(below(path, "match")...)
	if at := slices.IndexFunc(match.Members, func(m tomledit.Member) bool { return m.Key == r.old }); at >= 0 {
		match.Members = slices.Clone(match.Members)
		match.Members[at].Key = r.now
		r.document = r.document.With(below(path, "match"), match)
	}
}
