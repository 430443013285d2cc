package script

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
)

// caution is how well a script is prepared for a property to be absent.
type caution int

const (
	unguarded caution = iota
	tested            // by if, ||, typeof or the like, which a misspelt name passes through unseen
	guarded           // by ??, ?. or a default
)

// read is a place that reads a property.
type read struct {
	name     string
	computed bool // the name is known only when it runs
	caution  caution
}

// reads is how a script reads and sets properties.
type reads struct {
	at map[file.Position]*read
	// goja knows no place for the read in a pattern or in row.n += 1, so those go by name.
	byName   map[string]caution
	assigned map[string]bool

	source      *file.File
	expressions map[ast.Expression]caution
	variables   map[string]caution
}

func findReads(tree *ast.Program) *reads {
	r := &reads{
		at: map[file.Position]*read{}, byName: map[string]caution{}, assigned: map[string]bool{},
		source: tree.File, expressions: map[ast.Expression]caution{}, variables: map[string]caution{},
	}
	// The second pass knows how each variable is used when it meets its declaration.
	walk(tree.Body, r.spreadCaution)
	walk(tree.Body, r.spreadCaution)
	walk(tree.Body, r.note)
	return r
}

func (r *reads) raise(e ast.Expression, c caution) {
	if variable, ok := e.(*ast.Identifier); ok {
		r.variables[variable.Name.String()] = max(r.variables[variable.Name.String()], c)
	} else if c > r.expressions[e] {
		r.expressions[e] = c
	}
}

func (r *reads) ofVariable(target ast.Expression) caution {
	if variable, ok := target.(*ast.Identifier); ok {
		return r.variables[variable.Name.String()]
	}
	return unguarded
}

func (r *reads) spreadCaution(node any) {
	switch node := node.(type) {
	case *ast.Optional:
		r.raise(node.Expression, guarded)
	case *ast.OptionalChain:
		r.raise(node.Expression, guarded)
	case *ast.IfStatement:
		r.raise(node.Test, tested)
	case *ast.WhileStatement:
		r.raise(node.Test, tested)
	case *ast.ConditionalExpression:
		r.raise(node.Test, tested)
		r.raise(node.Consequent, r.expressions[node])
		r.raise(node.Alternate, r.expressions[node])
	case *ast.Binding:
		r.raise(node.Initializer, r.ofVariable(node.Target))
	case *ast.UnaryExpression:
		if node.Operator == token.NOT || node.Operator == token.TYPEOF {
			r.raise(node.Operand, tested)
		}
	case *ast.BinaryExpression:
		r.spreadOverOperands(node)
	case *ast.AssignExpression:
		// The read in rows[i][key] ??= 0 is placed at the last part before it.
		if target, ok := node.Left.(*ast.BracketExpression); ok && isLogical(node.Operator) {
			r.raise(target.Left, guarded)
			r.raise(target.Member, guarded)
		}
	}
}

func isLogical(operator token.Token) bool {
	return operator == token.COALESCE || operator == token.LOGICAL_OR || operator == token.LOGICAL_AND
}

func cautionOf(operator token.Token) caution {
	switch {
	case operator == token.COALESCE:
		return guarded
	case isLogical(operator):
		return tested
	}
	return unguarded
}

func (r *reads) spreadOverOperands(node *ast.BinaryExpression) {
	switch {
	case isLogical(node.Operator):
		r.raise(node.Left, cautionOf(node.Operator))
		r.raise(node.Right, r.expressions[node])
	case isNothing(node.Right) && node.Comparison:
		r.raise(node.Left, tested)
	case isNothing(node.Left) && node.Comparison:
		r.raise(node.Right, tested)
	}
}

// isNothing knows null, and undefined as esbuild writes it.
func isNothing(e ast.Expression) bool {
	_, isNull := e.(*ast.NullLiteral)
	unary, isUnary := e.(*ast.UnaryExpression)
	return isNull || (isUnary && unary.Operator == token.VOID)
}

// readBy returns nil for anything but a.b and a[b].
func (r *reads) readBy(node any) (*read, file.Idx) {
	withBase := func(whole, base ast.Expression) caution {
		if _, optional := base.(*ast.Optional); optional {
			return guarded
		}
		return r.expressions[whole]
	}
	switch node := node.(type) {
	case *ast.DotExpression:
		return &read{name: node.Identifier.Name.String(), caution: withBase(node, node.Left)}, node.Identifier.Idx
	case *ast.BracketExpression:
		if name, ok := node.Member.(*ast.StringLiteral); ok {
			return &read{name: name.Value.String(), caution: withBase(node, node.Left)}, node.LeftBracket
		}
		return &read{computed: true, caution: withBase(node, node.Left)}, node.LeftBracket
	}
	return nil, 0
}

func (r *reads) note(node any) {
	if found, at := r.readBy(node); found != nil {
		r.at[positionIn(r.source, at)] = found
	}
	switch node := node.(type) {
	case *ast.ObjectPattern:
		for _, property := range node.Properties {
			r.notePattern(property)
		}
	case *ast.UnaryExpression:
		if target, _ := r.readBy(node.Operand); target != nil && (node.Operator == token.INCREMENT || node.Operator == token.DECREMENT) {
			r.noteByName(target.name, unguarded)
		}
	case *ast.AssignExpression:
		target, _ := r.readBy(node.Left)
		if target == nil || target.computed {
			return
		}
		if node.Operator != token.ASSIGN {
			r.noteByName(target.name, cautionOf(node.Operator))
		}
		if (node.Operator == token.ASSIGN || isLogical(node.Operator)) && !r.needs(node.Right, target.name) {
			r.assigned[target.name] = true
		}
	}
}

func positionIn(source *file.File, at file.Idx) file.Position {
	return source.Position(int(at) - source.Base())
}

// needs tells out.amount = row.amount, which counts on a column, from an assignment that makes one.
func (r *reads) needs(value ast.Expression, name string) (needed bool) {
	walk(value, func(node any) {
		found, _ := r.readBy(node)
		needed = needed || (found != nil && found.name == name && found.caution == unguarded)
	})
	return needed
}

func (r *reads) noteByName(name string, c caution) { r.byName[name] = max(r.byName[name], c) }

func (r *reads) notePattern(property ast.Property) {
	switch property := property.(type) {
	case *ast.PropertyShort:
		r.noteByName(property.Name.Name.String(), r.ofVariable(&property.Name))
		if property.Initializer != nil {
			r.noteByName(property.Name.Name.String(), guarded)
		}
	case *ast.PropertyKeyed:
		if key, ok := property.Key.(*ast.StringLiteral); ok {
			r.noteByName(key.Value.String(), r.ofVariable(property.Value))
			if _, hasDefault := property.Value.(*ast.AssignExpression); hasDefault {
				r.noteByName(key.Value.String(), guarded)
			}
		}
	}
}
