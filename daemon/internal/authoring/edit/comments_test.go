package edit

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/authoring/tomledit"
)

// item is the test's own account of a key, or an item of a list. One that the first text had is on a line of its own
// there, with "# above N" and "# beside N".
type item struct {
	number    int // 0 for one that an edit added
	key, text string
	kind      tomledit.Kind
	children  []*item
	touched   bool // its own line may have changed
}

type randomFile struct {
	*rand.Rand
	count   int
	text    strings.Builder
	banners []string // the comments above nodes
}

func (f *randomFile) next(prefix string) string {
	f.count++
	return prefix + strconv.Itoa(f.count)
}

// value repeats texts, so that likeness cannot tell items apart.
func (f *randomFile) value() string { return "v" + strconv.Itoa(f.IntN(3)) }

func (f *randomFile) line(it *item, content string, mayHaveBanner bool) {
	if f.count++; mayHaveBanner && f.IntN(4) == 0 {
		f.text.WriteString("\n# == A banner ==\n\n")
	}
	it.number = f.count
	fmt.Fprintf(&f.text, "# above %d\n%s  # beside %[1]d\n", it.number, content)
}

func (f *randomFile) list(parent *item, key string, values []string) {
	list := &item{key: key, kind: tomledit.List}
	parent.children = append(parent.children, list)
	f.line(list, key+" = [", false)
	for _, value := range values {
		list.children = append(list.children, &item{kind: tomledit.Text, text: value})
		f.line(list.children[len(list.children)-1], fmt.Sprintf("    '%s',", value), true)
	}
	f.text.WriteString("]\n")
}

// table writes the keys and sections under a header.
func (f *randomFile) table(it *item, header string, depth int) {
	for range 1 + f.IntN(3) {
		if f.IntN(3) == 0 {
			f.list(it, f.next("k"), []string{f.value(), f.value(), f.value()})
			continue
		}
		child := &item{key: f.next("k"), kind: tomledit.Text, text: f.value()}
		it.children = append(it.children, child)
		f.line(child, fmt.Sprintf("%s  =  '%s'", child.key, child.text), false)
	}
	for i := 0; i < depth && f.IntN(3) > 0; i++ {
		child := &item{key: f.next("k")}
		it.children = append(it.children, child)
		if f.IntN(2) == 0 {
			f.line(child, "["+header+"."+child.key+"]", true)
			f.table(child, header+"."+child.key, depth-1)
			continue
		}
		child.kind = tomledit.List
		for range 2 + f.IntN(2) {
			row := &item{}
			child.children = append(child.children, row)
			f.text.WriteString("\n"[:f.IntN(2)])
			f.line(row, "[["+header+"."+child.key+"]]", false)
			f.table(row, header+"."+child.key, depth-1)
		}
	}
}

func (f *randomFile) nodes() *item {
	nodes := &item{key: "nodes"}
	for i := range 4 {
		node := &item{key: f.next("n"), children: []*item{{key: "type", kind: tomledit.Text, text: "union"}}}
		f.line(node, "[nodes."+node.key+"]", true)
		f.banners = append(f.banners, fmt.Sprintf("# above %d", node.number))
		f.line(node.children[0], "type = 'union'", false)
		var wires []string
		for j := 0; i > 0 && j <= f.IntN(3); j++ {
			wires = append(wires, nodes.children[f.IntN(i)].key)
		}
		f.list(node, "from", wires)
		f.table(node, "nodes."+node.key, 2)
		nodes.children = append(nodes.children, node)
	}
	return nodes
}

func (it *item) walk(visit func(*item)) {
	visit(it)
	for _, child := range it.children {
		child.walk(visit)
	}
}

// rename touches the headers that have the key in them.
func (it *item) rename(key string) {
	it.key, it.touched = key, true
	it.walk(func(below *item) { below.touched = below.touched || below.kind == tomledit.Table })
}

func (it *item) move(from, to int) {
	moved := it.children[from]
	it.children = slices.Insert(slices.Delete(it.children, from, from+1), to, moved)
}

// editGraph makes the edit to the account too.
func (f *randomFile) editGraph(nodes *item) []Edit {
	at := f.IntN(len(nodes.children))
	node, from := nodes.children[at], nodes.children[at].children[1]
	id := node.key
	for _, other := range nodes.children {
		for _, wire := range other.children[1].children {
			wire.touched = true // it may need an "as" to keep its handle
		}
	}
	switch wire, choice := f.IntN(max(1, len(from.children))), f.IntN(6); {
	case choice == 0 && len(nodes.children) > 2:
		nodes.children = slices.Delete(nodes.children, at, at+1)
		for _, other := range nodes.children {
			other.children[1].children = slices.DeleteFunc(other.children[1].children, func(wire *item) bool { return wire.text == id })
		}
		return []Edit{{Op: "removeNode", Node: id}}
	case choice == 1:
		node.rename(f.next("n"))
		nodes.walk(func(it *item) {
			if it.text == id {
				it.text = node.key
			}
		})
		return []Edit{{Op: "renameNode", Node: id, Name: node.key}}
	case choice == 2 && at > 0:
		source := nodes.children[f.IntN(at)].key
		from.children = append(from.children, &item{kind: tomledit.Text, text: source})
		return []Edit{{Op: "addWire", Node: id, From: source}}
	case len(from.children) == 0:
		return nil
	case choice == 3:
		return []Edit{{Op: "renameHandle", Node: id, Wire: wire, Name: f.next("h")}}
	case choice == 4:
		from.move(wire, 0)
		return []Edit{{Op: "moveWire", Node: id, Wire: wire}}
	default:
		from.children = slices.Delete(from.children, wire, wire+1)
		return []Edit{{Op: "removeWire", Node: id, Wire: wire}}
	}
}

// editSetting makes the edit to the account too.
func (f *randomFile) editSetting(nodes *item) []Edit {
	holder := nodes.children[f.IntN(len(nodes.children))]
	path, at := []string{"nodes", holder.key}, 2+f.IntN(len(holder.children)-2)
	for ; len(holder.children[at].children) > 0 && f.IntN(4) > 0; at = f.IntN(len(holder.children)) {
		path, holder = append(path, holder.step(at)), holder.children[at]
	}
	it, own, added := holder.children[at], below(path, holder.step(at)), &item{kind: tomledit.Text, text: f.value()}
	value := new(tomledit.TextValue(added.text))
	switch choice := f.IntN(5); {
	case choice == 0 && len(holder.children) > map[bool]int{true: 3, false: 1}[len(path) == 2]:
		holder.children = slices.Delete(holder.children, at, at+1)
		return []Edit{{Op: "delete", Path: own}}
	case choice == 1 && it.kind == tomledit.Text:
		it.text, it.touched = added.text, true
		if holder.kind == tomledit.Table && f.IntN(2) == 0 {
			return []Edit{{Op: "delete", Path: own}, {Op: "set", Path: own, Value: value}}
		}
		return []Edit{{Op: "set", Path: own, Value: value}}
	case holder.kind == tomledit.Table && choice == 2:
		added.key, holder.children = f.next("k"), append(holder.children, added)
		return []Edit{{Op: "set", Path: below(path, added.key), Value: value}}
	case holder.kind == tomledit.Table:
		it.rename(f.next("k"))
		return []Edit{{Op: "renameKey", Path: own, Name: it.key}}
	case choice == 2:
		if it.kind == tomledit.Table {
			added.key = f.next("k")
			added, value = &item{children: []*item{added}}, new(tomledit.Value{}.With([]string{added.key}, *value))
		}
		holder.children = slices.Insert(holder.children, at, added)
		return []Edit{{Op: "insert", Path: path, To: at, Value: value}}
	default:
		to := f.IntN(len(holder.children))
		holder.move(at, to)
		return []Edit{{Op: "move", Path: own, To: to}}
	}
}

func (it *item) step(at int) string {
	if it.kind == tomledit.List {
		return strconv.Itoa(at)
	}
	return it.children[at].key
}

var besideComment = regexp.MustCompile(`# beside (\d+)$`)

// compareComments finds where each item is by the text alone: changing the line that has its comment must change that item.
func compareComments(nodes *item, first, text string) error {
	lines, lineOf := strings.Split(text, "\n"), map[int]int{}
	for i, line := range lines {
		if found := besideComment.FindStringSubmatch(line); found != nil {
			number, _ := strconv.Atoi(found[1])
			lineOf[number] = i
		}
	}
	document, _ := tomledit.Parse(text)
	var compare func(it *item, path []string) error
	compare = func(it *item, path []string) error {
		value, _ := document.Get(path...)
		if said, _, _ := strings.Cut(value.Text, " as "); value.Kind != it.kind || said != it.text || len(value.Members) != len(it.children) {
			return fmt.Errorf("%v is %s", path, value)
		}
		if at, there := lineOf[it.number]; it.number > 0 {
			switch delete(lineOf, it.number); {
			case !there || lines[at-1] != fmt.Sprintf("# above %d", it.number):
				return fmt.Errorf("%v has lost a comment of number %d", path, it.number)
			case !it.touched && !strings.Contains(first, "\n"+lines[at]+"\n"):
				return fmt.Errorf("the line of %v has changed: %s", path, lines[at])
			case !isLineOf(lines, at, it, path):
				return fmt.Errorf("the comment of %v is on another item: %s", path, lines[at])
			}
		}
		for i, child := range it.children {
			if err := compare(child, below(path, it.step(i))); err != nil {
				return err
			}
		}
		return nil
	}
	err := compare(nodes, []string{"nodes"})
	if err == nil && len(lineOf) > 0 {
		err = fmt.Errorf("comments have outlived their items: %v", lineOf)
	}
	return err
}

// isLineOf puts a mark on the line, or just under it, and looks for it at the path.
func isLineOf(lines []string, at int, it *item, path []string) bool {
	marked := slices.Clone(lines)
	switch it.kind {
	case tomledit.Table:
		marked[at], path = marked[at]+"\nmark = 'mark'", below(path, "mark")
	case tomledit.List:
		marked[at], path = marked[at]+"\n'mark',", below(path, "0")
	default:
		marked[at] = regexp.MustCompile(`['"].*['"]`).ReplaceAllString(marked[at], "'mark'")
	}
	document, _ := tomledit.Parse(strings.Join(marked, "\n"))
	found, _ := document.Get(path...)
	return found.Text == "mark"
}

func TestAfterAnyEditsEachCommentIsWithItsItemAndNoOtherLineHasChanged(t *testing.T) {
	for seed := range uint64(50) {
		f := &randomFile{Rand: rand.New(rand.NewPCG(seed, 0))}
		nodes := f.nodes()
		first, text := f.text.String(), f.text.String()
		for range 5 {
			var edits []Edit
			for range 1 + f.IntN(5) {
				edits = append(edits, []func(*item) []Edit{f.editSetting, f.editSetting, f.editGraph}[f.IntN(3)](nodes)...)
			}
			draft, err := Apply(text, types(), edits)
			if err != nil {
				t.Fatalf("seed %d: %+v: %v\n%s", seed, edits, err, text)
			}
			text = draft.Text
		}
		if err := compareComments(nodes, first, text); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, text)
		}
		for _, banner := range f.banners {
			if !strings.Contains(text, banner+"\n") {
				t.Fatalf("seed %d: %q was above a node, and is gone\n%s", seed, banner, text)
			}
		}
	}
}

func TestBannersOutliveTheItemBelowThem(t *testing.T) {
	const text = "# == Sources ==\n[nodes.a]\ntype = 'union'\n[nodes.b]\nfrom = 'a' # the feed\nlist = [\n  # Old ones\n\n  # One\n  1,\n  2,\n]\n"
	draft, err := Apply(text, types(), []Edit{{Op: "removeNode", Node: "a"}, {Op: "delete", Path: []string{"nodes", "b", "list", "0"}}})
	if want := "# == Sources ==\n\n[nodes.b]\nfrom = [] # the feed\nlist = [\n  # Old ones\n\n  2,\n]\n"; draft.Text != want {
		t.Errorf("%v\n%s", err, draft.Text)
	}
}
