package sdk_test

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to api.txt")

// TestTheAPIOnlyGrows holds the SDK to api.txt. Plugins rely on each line there, so none may change or go.
func TestTheAPIOnlyGrows(t *testing.T) {
	text, err := os.ReadFile("api.txt")
	if err != nil {
		t.Fatal(err)
	}
	recorded, current := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' }), exports(t)
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("plugins that use this would break: %s", line)
		}
	}
	for _, line := range current {
		if slices.Contains(recorded, line) {
			continue
		}
		if recorded = append(recorded, line); !*update {
			t.Errorf("this is new; if authors need it for good, record it with -update: %s", line)
		}
	}
	if slices.Sort(recorded); *update {
		if err := os.WriteFile("api.txt", []byte(strings.Join(recorded, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func exports(t *testing.T) (lines []string) {
	top, _ := filepath.Glob("*.go")
	below, _ := filepath.Glob("*/*.go")
	for _, path := range slices.DeleteFunc(append(top, below...), func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(declaration) {
				lines = append(lines, file.Name.Name+"."+line)
			}
		}
	}
	return lines
}

func describe(declaration ast.Decl) (lines []string) {
	if function, ok := declaration.(*ast.FuncDecl); ok {
		if function.Recv == nil {
			return []string{function.Name.Name + " " + spell(function.Type)}
		}
		receiver := spell(function.Recv.List[0].Type)
		if !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
			return nil
		}
		return []string{"(" + receiver + ")." + function.Name.Name + " " + spell(function.Type)}
	}
	group, typ := declaration.(*ast.GenDecl), ""
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			lines = append(lines, describeType(spec)...)
		case *ast.ValueSpec:
			// A constant with no value has the type of the one before.
			if spec.Type != nil {
				typ = " " + spell(spec.Type)
			} else if spec.Values != nil {
				typ = ""
			}
			for _, name := range spec.Names {
				lines = append(lines, name.Name+" "+group.Tok.String()+typ)
			}
		}
	}
	return lines
}

// describeType gives a line to each member where more may be added: in a struct, and in Op, which only weft implements.
func describeType(spec *ast.TypeSpec) []string {
	name := spec.Name.Name
	if typ, ok := spec.Type.(*ast.StructType); ok {
		return append(describeMembers(name, typ.Fields), name+" struct")
	} else if typ, ok := spec.Type.(*ast.InterfaceType); ok && name == "Op" {
		return append(describeMembers(name, typ.Methods), name+" interface")
	}
	return []string{name + " " + spell(spec.Type)}
}

func describeMembers(name string, members *ast.FieldList) (lines []string) {
	for _, member := range members.List {
		if member.Names == nil {
			lines = append(lines, name+" embeds "+spell(member.Type))
		}
		for _, field := range member.Names {
			lines = append(lines, name+"."+field.Name+" "+spell(member.Type))
		}
	}
	return lines
}

// spell leaves out the names of parameters, which callers do not depend on.
func spell(typ ast.Expr) string {
	ast.Inspect(typ, func(node ast.Node) bool {
		if function, ok := node.(*ast.FuncType); ok {
			function.Params, function.Results = unnamed(function.Params), unnamed(function.Results)
		}
		return true
	})
	text := types.ExprString(typ)
	if function, ok := typ.(*ast.FuncType); ok && function.TypeParams != nil {
		for _, parameter := range function.TypeParams.List {
			text += "; " + parameter.Names[0].Name + " " + types.ExprString(parameter.Type)
		}
	}
	return text
}

func unnamed(fields *ast.FieldList) *ast.FieldList {
	if fields == nil {
		return nil
	}
	plain := &ast.FieldList{}
	for _, field := range fields.List {
		plain.List = append(plain.List, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
	}
	return plain
}
