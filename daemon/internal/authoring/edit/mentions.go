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
}

func (e *editor) renameMentions(id, old, now string) {
	r, node := &renamer{editor: e, old: old, now: now, handles: []string{old}}, []string{"nodes", id}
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
	r.spec = r.types[at].Spec
	r.visit(path, &setting.Setting{Fields: r.spec.Settings})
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
	for _, field := range spec.Fields {
		if field.Names == setting.TableColumn {
			r.tableColumn(below(path, field.Name), value)
		}
	}
	for i, member := range value.Members {
		if field := slices.IndexFunc(spec.Fields, func(f setting.Setting) bool { return f.Name == member.Key }); field >= 0 {
			r.visit(below(path, member.Key), &spec.Fields[field])
		} else if spec.Elem != nil {
			elem := *spec.Elem
			if spec.Kind == setting.List {
				elem.Names = spec.Names
			}
			r.visit(below(path, cmp.Or(member.Key, strconv.Itoa(i))), &elem)
		}
	}
	if spec.Kind == setting.Map && spec.Names == setting.Table {
		r.renameKey(path)
	}
}

func (r *renamer) rewrite(path []string, spec *setting.Setting, text string) string {
	whole := true
	switch {
	case spec.Code == "formula", spec.Code == "expression":
		text, whole = inFormula(text, r.old, r.now)
	case spec.Code == "jinja":
		text, whole = inTemplate(text, r.old, r.now)
	case spec.Code == "javascript" && (strings.Contains(text, r.old) || strings.Contains(text, "tables")):
		r.leave(path, "the script may read ctx.tables")
	case spec.Names == setting.Script:
		r.leave(path, fmt.Sprintf("the script %s may read ctx.tables", text))
	case text != r.old:
	case spec.Names == setting.Table:
		return r.now
	case r.spec.ReadsTables && !marksTables(r.spec.Settings):
		r.leave(path, "it has the old name, and may mean the wire")
	}
	if !whole {
		r.leave(path, "it has a mistake, or picks a table by a name that it works out")
	}
	return text
}

// marksTables reports whether a type says which of its settings name tables, so that the others do not.
func marksTables(settings []setting.Setting) bool {
	return slices.ContainsFunc(settings, func(s setting.Setting) bool {
		return s.Names == setting.Table || marksTables(s.Fields) || (s.Elem != nil && marksTables(s.Elem.Fields))
	})
}

// tableColumn rewrites a setting of owner, in which the longest handle that fits is the one meant.
func (r *renamer) tableColumn(path []string, owner tomledit.Value) {
	source, given := owner.Get(path[len(path)-1])
	if !given {
		source, _ = owner.Get("name")
	}
	field, names := strings.CutPrefix(source.Text, r.old+".")
	longer := func(handle string) bool {
		return len(handle) > len(r.old) && strings.HasPrefix(source.Text, handle+".")
	}
	if names && !slices.ContainsFunc(r.handles, longer) {
		r.document = r.document.With(path, tomledit.TextValue(r.now+"."+field))
	} else if strings.HasPrefix(source.Text, r.now+".") {
		r.leave(path, "it starts with the new name, so it now reads from the wire")
	}
}

func (r *renamer) renameKey(path []string) {
	if renamed, err := r.document.Renamed(below(path, r.old), r.now); err == nil {
		r.document = renamed
	}
}
