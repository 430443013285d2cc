package script

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

const maxStateDepth = 100

// saveState saves ctx.state if the script changed it. It is looked at only here, so rows pay nothing for it.
func (j *job) saveState() error {
	if strings.Contains(j.program.bundle, sdk.ReadsLastSuccess) {
		if err := j.op.SaveNotes([]byte(sdk.ReadsLastSuccess)); err != nil {
			return err
		}
	}
	for _, s := range j.enrolled() {
		var before, after table.Record
		err := s.protect(func() (err error) {
			if before, err = s.stateFromJS(s.stateToJS(j.op.Info().State)); err == nil {
				after, err = s.stateFromJS(s.jsContext.Get("state"))
			}
			return err
		})
		switch {
		case err != nil:
			return err
		case bytes.Equal(tagged.AppendRecord(nil, before), tagged.AppendRecord(nil, after)):
		case j.parallel:
			return &sdk.Failure{
				Place: sdk.At("parallel"), Code: codeScript,
				Message: "a parallel script cannot change ctx.state, since each runtime sees only some of the rows; remove parallel, or keep the cursor in another node",
			}
		default:
			return j.op.SaveState(after)
		}
	}
	return nil
}

func (s *session) stateToJS(state table.Record) *goja.Object {
	object := s.vm.NewObject()
	for _, field := range state {
		s.set(object, field.Name, s.give(field.Value, false))
	}
	return object
}

func isPlainObject(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	return ok && object.ClassName() == "Object" && object.GetSymbol(goja.SymToStringTag) == nil && object.Get(exactMethod) == nil
}

func (s *session) stateFromJS(value goja.Value) (table.Record, error) {
	if !isPlainObject(value) {
		return nil, sdk.Failf(codeScript, "ctx.state must stay a plain object; to forget it, set it to {}")
	}
	var state table.Record
	object := value.(*goja.Object)
	for _, name := range object.Keys() {
		member := object.Get(name)
		if goja.IsUndefined(member) {
			continue
		}
		cell, err := s.stateCell(member)
		if err != nil {
			return nil, sdk.Failf(codeScript, "ctx.state.%s holds %v", name, err)
		}
		state = append(state, table.Named{Name: name, Value: cell})
	}
	return state, nil
}

func (s *session) stateCell(value goja.Value) (table.Value, error) {
	if isArray(value) || isPlainObject(value) {
		text, err := s.appendExactly(nil, value, 0)
		if err != nil {
			return table.Value{}, err
		}
		return table.JSONValue(text)
	}
	if !goja.IsNumber(value) {
		return s.fromJS(value, table.Null)
	}
	cell, err := fromNumber(value.ToFloat()) // it is not rounded, so that the next run goes on from the same number
	if err == nil && math.Abs(value.ToFloat()) > maxSafeInteger {
		return table.FloatValue(value.ToFloat()), nil // an int would come back as a BigInt
	}
	return cell, err
}

// appendExactly is JSON.stringify, except that a BigInt stays a number, and what JSON cannot hold is an error.
func (s *session) appendExactly(text []byte, value goja.Value, depth int) (_ []byte, err error) {
	object, _ := value.(*goja.Object)
	switch {
	case depth > maxStateDepth:
		return nil, errors.New("a value that contains itself, or nests too deeply")
	case len(text) > sdk.MaxStateBytes:
		return nil, fmt.Errorf("more than the %s that state may take; keep a cursor there, and rows in a file", sdk.ByteSize(sdk.MaxStateBytes))
	case isArray(value):
		text = append(text, '[')
		for i := range object.Get("length").ToInteger() {
			if text, err = s.appendExactly(text, object.GetIdx(i), depth+1); err != nil {
				return nil, err
			}
			text = append(text, ',')
		}
		return append(bytes.TrimSuffix(text, []byte(",")), ']'), nil
	case isPlainObject(value):
		text = append(text, '{')
		for _, key := range object.Keys() {
			if member := object.Get(key); !goja.IsUndefined(member) {
				if text, err = s.appendExactly(append(table.TextValue(key).AppendJSON(text), ':'), member, depth+1); err != nil {
					return nil, err
				}
				text = append(text, ',')
			}
		}
		return append(bytes.TrimSuffix(text, []byte(",")), '}'), nil
	}
	cell, err := s.stateCell(value)
	if cell.Type() == table.Float {
		return strconv.AppendFloat(text, cell.Float(), 'e', -1, 64), nil
	}
	return cell.AppendJSON(text), err
}
