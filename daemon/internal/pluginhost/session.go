package pluginhost

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/weft/weft/internal/arrowio"
	"github.com/weft/weft/internal/logline"
	"github.com/weft/weft/internal/proto"
	"github.com/weft/weft/internal/tagged"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// cancelGrace is how long a cancelled plugin has to clean up before it is abandoned.
const cancelGrace = 2 * time.Second

// session is one attempt at an operation: it answers a plugin's requests from the engine's [sdk.Op].
type session struct {
	process *process
	op      sdk.Op
	// ctx ends, with the reason as its cause, when the attempt cannot succeed any more.
	ctx  context.Context
	fail context.CancelCauseFunc
	// accepting ends once no further connection can come.
	accepting context.Context

	sending     sync.Mutex
	stream      proto.Plugin_RunClient
	closeStream func()

	inputs, outputs sync.WaitGroup
	cutShort        sync.Map // the ports whose sockets closed before their end mark
}

var errOver = errors.New("the attempt is over")

func runSession(ctx context.Context, p *process, op sdk.Op, operation *proto.Operation) error {
	// The stream outlives ctx, so that a cancelled plugin can still say where it was.
	streamCtx, closeStream := context.WithCancel(context.WithoutCancel(ctx))
	defer closeStream()
	stream, err := p.plugin.Run(streamCtx, grpc.MaxCallRecvMsgSize(proto.MaxMessageBytes))
	if err != nil {
		return p.crash(err)
	}
	s := &session{process: p, op: op, stream: stream, closeStream: closeStream}
	s.ctx, s.fail = context.WithCancelCause(ctx)
	accepting, stopAccepting := context.WithCancel(s.ctx)
	defer stopAccepting()
	s.accepting = accepting
	s.send(&proto.HostMessage{Body: &proto.HostMessage_Start{Start: operation}})
	defer context.AfterFunc(s.ctx, s.cancelPlugin)()

	err = s.serve()
	if err == nil {
		// What it wrote is still in the sockets, and one that it left open or never took must not hold up the node.
		if !p.shared {
			p.kill()
		}
		defer time.AfterFunc(cancelGrace, stopAccepting).Stop()
		s.finishOutputs()
	}
	s.fail(errOver)
	s.inputs.Wait()
	s.outputs.Wait()
	switch cause := context.Cause(s.ctx); {
	case ctx.Err() != nil:
		return cmp.Or(err, ctx.Err())
	case !errors.Is(cause, errOver):
		if broken, ok := errors.AsType[*breach](cause); ok {
			p.abandon() // only once it has ended has all its output been read
			return sdk.Failf(codeCrashed, "the plugin %s%s", broken.what, p.stderr.quote())
		}
		return cause // the plugin's own error only follows from this one
	}
	return err
}

// breach is a plugin's offence against the protocol.
type breach struct{ what string }

func (b *breach) Error() string { return "the plugin " + b.what }

func (s *session) breach(format string, args ...any) { s.fail(&breach{fmt.Sprintf(format, args...)}) }

func (s *session) cancelPlugin() {
	time.AfterFunc(cancelGrace, s.closeStream) // which fails the receive of a session that still waits
	s.send(&proto.HostMessage{Body: &proto.HostMessage_Cancel{Cancel: &proto.Cancel{}}})
}

func (s *session) finishOutputs() {
	s.outputs.Wait()
	for port := range s.cutShort.Range {
		s.breach("reported success without ending port %q", port)
	}
}

// serve handles the plugin's messages until its last, and returns its verdict.
func (s *session) serve() error {
	for {
		message, err := s.stream.Recv()
		if errors.Is(err, io.EOF) {
			err = errors.New("it ended its stream before it was done")
		}
		if err != nil {
			return s.process.crash(err)
		}
		switch body := message.GetBody().(type) {
		case *proto.PluginMessage_OpenRows:
			s.feed(message.GetId(), func() (table.Reader, error) { return s.op.Rows(s.ctx, body.OpenRows.GetExpressions()...) })
		case *proto.PluginMessage_OpenTable:
			s.feed(message.GetId(), func() (table.Reader, error) { return s.op.Table(s.ctx, body.OpenTable.GetHandle()) })
		case *proto.PluginMessage_Output:
			s.collect(message.GetId(), body.Output)
		case *proto.PluginMessage_Permit:
			s.permit(message.GetId(), body.Permit)
		case *proto.PluginMessage_SaveState:
			s.saveState(message.GetId(), body.SaveState)
		case *proto.PluginMessage_SaveNotes:
			s.answer(message.GetId(), s.op.SaveNotes(body.SaveNotes.GetNotes()))
		case *proto.PluginMessage_FinishLater:
			s.op.FinishLater()
		case *proto.PluginMessage_Omit:
			s.op.Omit(max(body.Omit.GetRows(), 0))
		case *proto.PluginMessage_ReleaseTables:
			s.op.ReleaseTables()
		case *proto.PluginMessage_Raised:
			s.raise(body.Raised)
		case *proto.PluginMessage_Progress:
			s.op.Progress(body.Progress.GetDone(), body.Progress.GetTotal())
		case *proto.PluginMessage_Citation:
			c := body.Citation
			s.op.Cite(sdk.Citation{Row: c.GetRow(), Source: c.GetSource(), Unit: c.GetUnit(), Number: c.GetNumber()})
		case *proto.PluginMessage_Log:
			s.log(body.Log)
		case *proto.PluginMessage_Done:
			failure := body.Done.GetFailure()
			if failure.GetCode() == codeCrashed && !s.process.shared { // it caught its own panic
				s.process.end()
				failure.Message += s.process.stderr.quote()
			}
			return decodeFailure(failure)
		default:
			s.breach("sent a message that this weft does not know; it may need a newer weft")
		}
	}
}

// send ignores errors, because a broken stream also fails the next receive.
func (s *session) send(message *proto.HostMessage) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = s.stream.Send(message)
}

func (s *session) reply(reply *proto.Reply) {
	s.send(&proto.HostMessage{Body: &proto.HostMessage_Reply{Reply: reply}})
}

func (s *session) refuse(id uint32, err error) {
	s.fail(err)
	s.reply(&proto.Reply{Id: id, Error: strings.ToValidUTF8(err.Error(), "")})
}

// connect offers the plugin a socket, and gives nil if it does not take it.
func (s *session) connect(reply *proto.Reply) net.Conn {
	listener, err := s.process.sockets.listen()
	if err != nil {
		s.refuse(reply.GetId(), err)
		return nil
	}
	reply.Socket = listener.Addr().String()
	s.reply(reply)
	conn, err := arrowio.Accept(s.accepting, listener)
	if err != nil {
		return nil
	}
	context.AfterFunc(s.ctx, func() { conn.Close() })
	return conn
}

// feed sends a table to the plugin.
func (s *session) feed(id uint32, open func() (table.Reader, error)) {
	s.inputs.Go(func() {
		rows, err := open()
		if err != nil {
			s.refuse(id, err)
			return
		}
		conn := s.connect(&proto.Reply{Id: id, Schema: proto.FromSchema(rows.Schema())})
		if conn == nil {
			return
		}
		defer conn.Close()
		errLeft := errors.New("the plugin stopped reading")
		send := arrowio.SendEveryColumn
		if s.process.bundled {
			send = arrowio.Send
		}
		err = table.Each(rows, func(batch *table.Batch) error {
			err := send(conn, batch)
			if errors.As(err, new(*net.OpError)) {
				return errLeft
			}
			return err
		})
		if err == nil {
			_ = arrowio.WriteEnd(conn) // it may have stopped reading at the last row
		} else if !errors.Is(err, errLeft) {
			s.fail(err)
		}
	})
}

// collect takes a table from the plugin.
func (s *session) collect(id uint32, output *proto.Output) {
	schema, err := proto.ToSchema(output.GetSchema())
	var port table.Writer
	if err == nil {
		port, err = s.op.Output(output.GetPort(), schema)
	}
	if err != nil {
		s.refuse(id, err)
		return
	}
	s.cutShort.Store(output.GetPort(), true)
	s.outputs.Go(func() {
		conn := s.connect(&proto.Reply{Id: id})
		if conn == nil {
			return
		}
		defer conn.Close()
		for frames := bufio.NewReader(conn); ; {
			batch, err := arrowio.Read(frames, schema)
			if err == nil && !s.process.bundled {
				err = vetCells(batch)
			}
			switch {
			case errors.Is(err, io.EOF):
				s.cutShort.Delete(output.GetPort())
				return
			case errors.Is(err, io.ErrUnexpectedEOF), errors.As(err, new(*net.OpError)):
				return // its verdict, or its death, says why
			case err != nil:
				s.breach("sent a %v", err)
				return
			}
			if err := port.Write(batch); err != nil {
				s.fail(err)
				return
			}
		}
	})
}

func (s *session) permit(id uint32, permit *proto.Permit) {
	effect := sdk.Unrepeatable
	if permit.GetRepeatable() {
		effect = sdk.Repeatable
	}
	s.inputs.Go(func() {
		s.answer(id, cmp.Or(s.op.Permit(s.ctx, effect), context.Cause(s.ctx)))
	})
}

func (s *session) saveState(id uint32, save *proto.SaveState) {
	state, err := tagged.ParseRecord([]byte(save.GetState()))
	if err != nil {
		s.refuse(id, sdk.Failf(codeCrashed, "the plugin sent a malformed state: %v", err))
	} else {
		s.answer(id, s.op.SaveState(state))
	}
}

func (s *session) answer(id uint32, err error) {
	if err != nil {
		s.refuse(id, err)
	} else {
		s.reply(&proto.Reply{Id: id})
	}
}

func (s *session) raise(raised *proto.Raised) {
	for _, exception := range raised.GetExceptions() {
		level, ok := table.ParseLevel(exception.GetLevel())
		if !ok {
			s.breach("raised an exception of the unknown level %q", exception.GetLevel())
			return
		}
		s.op.Raise(level, exception.GetMessage())
	}
}

func (s *session) log(log *proto.Log) {
	line := logline.Line{Level: slog.Level(log.GetLevel()), Message: log.GetMessage()}
	for _, attribute := range log.GetAttributes() {
		line.Attributes = append(line.Attributes, logline.Attribute{Key: attribute.GetKey(), Value: attribute.GetValue()})
	}
	line.Log(s.op.Log())
}

func decodeFailure(failure *proto.Failure) error {
	if failure == nil {
		return nil
	}
	decoded := &sdk.Failure{Place: decodePlace(failure.GetPlace()), Code: failure.GetCode(), Message: failure.GetMessage()}
	var err error
	if decoded.Fields, err = tagged.ParseRecord([]byte(failure.GetFields())); err != nil {
		decoded.Message += fmt.Sprintf(" (the fields of this failure were malformed: %v)", err)
	}
	return decoded
}
