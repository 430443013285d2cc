package sdk

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/crowd"
	"github.com/weft/weft/internal/excerpt"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk/table"
)

// Exceptions are sent in groups, so that a million of them are not a million messages.
const (
	raisedGroupCount = 4096
	raisedGroupBytes = 1 << 20
)

const mostPanicBytes = 2 << 10

// remoteOp is the [Op] of a node in a plugin process. It forwards each call to the host.
type remoteOp struct {
	info    Info
	ctx     context.Context // the attempt's; its end closes every table
	logger  *slog.Logger
	percent atomic.Int64 // as last sent

	sending     sync.Mutex
	stream      proto.Plugin_RunServer
	raised      []*proto.Exception // not yet sent
	raisedBytes int
	raisedCount uint64

	mu      sync.Mutex
	lastID  uint32
	waiting map[uint32]chan *proto.Reply
	outputs []net.Conn
}

func runRemotely(stream proto.Plugin_RunServer, node Node, info Info) error {
	defer crowd.Join()()
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	op := &remoteOp{info: info, ctx: ctx, stream: stream, waiting: map[uint32]chan *proto.Reply{}}
	op.logger = logline.NewLogger(op.sendLog)
	go func() {
		defer cancel()
		op.receive()
	}()
	err := op.run(node)
	done := &proto.Done{}
	if err != nil {
		failure := &Failure{Code: "failed"}
		errors.As(err, &failure)
		done.Failure = &proto.Failure{
			Place: failure.encode(), Code: failure.Code, Message: validUTF8(err.Error()),
			Fields: validUTF8(string(tagged.AppendRecord(nil, failure.Fields))),
		}
	}
	return op.send(&proto.PluginMessage{Body: &proto.PluginMessage_Done{Done: done}})
}

// run fails the node alone if it panics, since the process may be running others.
func (o *remoteOp) run(node Node) (err error) {
	defer func() {
		cause := recover()
		if failed, ok := cause.(error); ok && errors.Is(failed, table.ErrTooLarge) {
			err = Failf("tooLarge", "%v", failed)
		} else if cause != nil {
			err = Failf("pluginCrashed", "the plugin failed: panic: %s", excerpt.Cut(fmt.Sprint(cause), mostPanicBytes))
		}
	}()
	if err := node.Run(o.ctx, o); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, output := range o.outputs {
		if err := arrowio.WriteEnd(output); err != nil {
			return err
		}
	}
	return nil
}

// receive hands replies to their requests until the host cancels or is gone.
func (o *remoteOp) receive() {
	for {
		message, err := o.stream.Recv()
		if err != nil || message.GetCancel() != nil {
			return
		}
		o.mu.Lock()
		if waiter, ok := o.waiting[message.GetReply().GetId()]; ok {
			delete(o.waiting, message.GetReply().GetId())
			waiter <- message.GetReply()
		}
		o.mu.Unlock()
	}
}

// send keeps the order of events: exceptions raised before a message reach the host before it.
func (o *remoteOp) send(message *proto.PluginMessage) error {
	o.sending.Lock()
	defer o.sending.Unlock()
	if err := o.flushRaised(); err != nil {
		return err
	}
	return o.stream.Send(message)
}

func (o *remoteOp) flushRaised() error {
	if len(o.raised) == 0 {
		return nil
	}
	raised := &proto.Raised{Exceptions: o.raised}
	o.raised, o.raisedBytes = nil, 0
	return o.stream.Send(&proto.PluginMessage{Body: &proto.PluginMessage_Raised{Raised: raised}})
}

func (o *remoteOp) request(ctx context.Context, message *proto.PluginMessage) (*proto.Reply, error) {
	waiter := make(chan *proto.Reply, 1)
	o.mu.Lock()
	o.lastID++
	message.Id, o.waiting[o.lastID] = o.lastID, waiter
	o.mu.Unlock()
	if err := o.send(message); err != nil {
		return nil, err
	}
	select {
	case reply := <-waiter:
		if reply.GetError() != "" {
			return nil, errors.New(reply.GetError())
		}
		return reply, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-o.ctx.Done():
		return nil, o.ctx.Err()
	}
}

func (o *remoteOp) connect(ctx context.Context, message *proto.PluginMessage) (*proto.Reply, net.Conn, error) {
	reply, err := o.request(ctx, message)
	if err != nil {
		return nil, nil, err
	}
	conn, err := arrowio.Dial(ctx, reply.GetSocket())
	if err != nil {
		return nil, nil, err
	}
	context.AfterFunc(o.ctx, func() { conn.Close() })
	return reply, conn, nil
}

func (o *remoteOp) open(ctx context.Context, message *proto.PluginMessage) (table.Reader, error) {
	reply, conn, err := o.connect(ctx, message)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { conn.Close() })
	schema, err := proto.ToSchema(reply.GetSchema())
	return &remoteReader{frames: bufio.NewReader(conn), schema: schema}, err
}

func (o *remoteOp) Info() Info        { return o.info }
func (o *remoteOp) Log() *slog.Logger { return o.logger }

func (o *remoteOp) Rows(ctx context.Context, expressions ...string) (table.Reader, error) {
	return o.open(ctx, &proto.PluginMessage{Body: &proto.PluginMessage_OpenRows{OpenRows: &proto.OpenRows{Expressions: expressions}}})
}

func (o *remoteOp) Table(ctx context.Context, handle string) (table.Reader, error) {
	return o.open(ctx, &proto.PluginMessage{Body: &proto.PluginMessage_OpenTable{OpenTable: &proto.OpenTable{Handle: handle}}})
}

func (o *remoteOp) Output(port string, schema table.Schema) (table.Writer, error) {
	output := &proto.Output{Port: port, Schema: proto.FromSchema(schema)}
	_, conn, err := o.connect(o.ctx, &proto.PluginMessage{Body: &proto.PluginMessage_Output{Output: output}})
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.outputs = append(o.outputs, conn)
	return &remoteWriter{conn: conn, schema: schema}, nil
}

func (o *remoteOp) Permit(ctx context.Context, effect Effect) error {
	_, err := o.request(ctx, &proto.PluginMessage{Body: &proto.PluginMessage_Permit{Permit: &proto.Permit{Repeatable: effect == Repeatable}}})
	return err
}

func (o *remoteOp) SaveState(state table.Record) error {
	save := &proto.SaveState{State: validUTF8(string(tagged.AppendRecord(nil, state)))}
	_, err := o.request(o.ctx, &proto.PluginMessage{Body: &proto.PluginMessage_SaveState{SaveState: save}})
	return err
}

func (o *remoteOp) SaveNotes(notes []byte) error {
	_, err := o.request(o.ctx, &proto.PluginMessage{Body: &proto.PluginMessage_SaveNotes{SaveNotes: &proto.SaveNotes{Notes: notes}}})
	return err
}

// In the calls below a failed send means a broken stream, which ends the attempt by itself.

func (o *remoteOp) ReleaseTables() {
	_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_ReleaseTables{ReleaseTables: &proto.ReleaseTables{}}})
}

func (o *remoteOp) FinishLater() {
	_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_FinishLater{FinishLater: &proto.FinishLater{}}})
}

func (o *remoteOp) Omit(rows int64) {
	_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_Omit{Omit: &proto.Omit{Rows: rows}}})
}

func (o *remoteOp) Cite(c Citation) {
	if o.info.Cites() {
		citation := &proto.Citation{Row: c.Row, Source: validUTF8(c.Source), Unit: validUTF8(c.Unit), Number: c.Number}
		_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_Citation{Citation: citation}})
	}
}

func (o *remoteOp) Progress(done, total int64) {
	// Only a change that could be seen is worth a message.
	if percent := int64(100 * float64(done) / float64(max(total, 1))); o.percent.Swap(percent) != percent {
		_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_Progress{Progress: &proto.Progress{Done: done, Total: total}}})
	}
}

func (o *remoteOp) Raise(level table.Level, message string) table.Exception {
	message = validUTF8(message)
	o.sending.Lock()
	defer o.sending.Unlock()
	o.raised = append(o.raised, &proto.Exception{Level: level.String(), Message: message})
	if o.raisedBytes += len(message); len(o.raised) >= raisedGroupCount || o.raisedBytes >= raisedGroupBytes {
		_ = o.flushRaised()
	}
	o.raisedCount++
	return table.Exception{ID: o.raisedCount, Level: level, Message: message}
}

func (o *remoteOp) sendLog(line logline.Line) {
	log := &proto.Log{Level: int32(line.Level), Message: validUTF8(line.Message)}
	for _, attribute := range line.Attributes {
		log.Attributes = append(log.Attributes, &proto.Attribute{Key: validUTF8(attribute.Key), Value: validUTF8(attribute.Value)})
	}
	_ = o.send(&proto.PluginMessage{Body: &proto.PluginMessage_Log{Log: log}})
}
