package ops_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/daemon/internal/lineage"
	"github.com/weft/weft/daemon/internal/ops"
)

func TestEveryBuiltInNodeDescribesItself(t *testing.T) {
	for _, typ := range ops.Types() {
		node, err := typ.New([]byte("{}"))
		if _, traces := node.(lineage.Tracer); err != nil || !traces || !typ.Spec.Needs || !typ.Spec.Describes {
			t.Errorf("%s: %v, %+v", typ.Spec.Type, err, typ.Spec)
		}
	}
}

// nodeTypeNames takes those of the bundled plugins from the node reference.
func nodeTypeNames(t *testing.T) (names []string) {
	reference, err := os.ReadFile("../../../docs/nodes.md")
	for _, heading := range regexp.MustCompile("(?m)^## `?([a-z-]+)`?$").FindAllSubmatch(reference, -1) {
		names = append(names, string(heading[1]))
	}
	if !slices.Contains(names, "load-file") || !slices.Contains(names, "join") {
		t.Fatal(names, err)
	}
	return names
}

func TestNoOtherPackageTellsNodeTypesApartByName(t *testing.T) {
	names, files := nodeTypeNames(t), token.NewFileSet()
	isType := func(e ast.Expr) bool {
		field, ok := e.(*ast.SelectorExpr)
		return ok && field.Sel.Name == "Type"
	}
	refuse := func(e ast.Expr) {
		if literal, ok := e.(*ast.BasicLit); ok {
			if text, _ := strconv.Unquote(literal.Value); slices.Contains(names, text) {
				t.Errorf("%s names the node type %s; let the type say this in its spec", files.Position(e.Pos()), text)
			}
		}
	}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && slices.Contains([]string{"ops", "testdata", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		} else if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, 0)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if comparison, ok := node.(*ast.BinaryExpr); ok && isType(comparison.X) {
				refuse(comparison.Y)
			} else if choice, ok := node.(*ast.SwitchStmt); ok && isType(choice.Tag) {
				for _, clause := range choice.Body.List {
					for _, value := range clause.(*ast.CaseClause).List {
						refuse(value)
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
