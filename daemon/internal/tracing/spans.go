// Package tracing exports runs as OpenTelemetry traces, made from their reports once they have ended. It speaks OTLP
// with the protocol's own types and without the SDK, whose start-up every plugin process would pay for.
package tracing

import (
	"crypto/sha256"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/weft/weft/daemon/internal/engine"
)

// Run is one that has ended. No message is exported, since one may quote a row.
type Run struct {
	ID, Workflow, Env, StartedBy string
	Status, Code                 string
	Caller                       string // the run that it is for a row of
	StartedAt, EndedAt           time.Time
	Nodes                        engine.NodeReports
}

// The ids follow from the run's, so that a run on another daemon can link to its caller's span.
func traceID(run string) []byte { return digest(run)[:16] }

func spanID(run, node string) []byte { return digest(run + "\n" + node)[:8] }

func digest(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return sum[:]
}

func (r Run) spans() []*trace.Span {
	root := r.span("", r.Workflow, r.StartedAt, r.EndedAt, r.Status, r.Code)
	root.Attributes = append(root.Attributes, texts("weft.workflow", r.Workflow, "weft.run.started_by", r.StartedBy, "deployment.environment.name", r.Env)...)
	if r.Caller != "" {
		root.Links = []*trace.Span_Link{{TraceId: traceID(r.Caller), SpanId: spanID(r.Caller, "")}}
	}
	spans := []*trace.Span{root}
	for _, node := range r.Nodes {
		start, code := r.StartedAt.Add(time.Duration(node.Start)), ""
		if node.Error != nil {
			code = node.Error.Code
		}
		span := r.span(node.ID, node.ID, start, start.Add(time.Duration(node.Duration)), string(node.Status), code)
		span.ParentSpanId = root.SpanId
		span.Attributes = append(span.Attributes, texts("weft.node.type", node.Type)...)
		span.Attributes = append(span.Attributes,
			number("weft.node.rows_in", node.RowsIn), number("weft.node.rows_out", node.RowsOut), number("weft.node.attempts", int64(node.Attempts)))
		spans = append(spans, span)
	}
	return spans
}

func (r Run) span(node, name string, start, end time.Time, status, code string) *trace.Span {
	span := &trace.Span{
		TraceId: traceID(r.ID), SpanId: spanID(r.ID, node), Name: strings.ToValidUTF8(name, "\uFFFD"), Kind: trace.Span_SPAN_KIND_INTERNAL,
		StartTimeUnixNano: uint64(start.UnixNano()), EndTimeUnixNano: uint64(end.UnixNano()),
		Attributes: texts("weft.run.id", r.ID, "weft.status", status, "error.type", code),
	}
	if status == string(engine.Failed) {
		span.Status = &trace.Status{Code: trace.Status_STATUS_CODE_ERROR, Message: code}
	}
	return span
}

// texts takes keys and values by turns, and leaves out the empty ones.
func texts(pairs ...string) (attributes []*common.KeyValue) {
	for i := 0; i < len(pairs); i += 2 {
		if value := strings.ToValidUTF8(pairs[i+1], "\uFFFD"); value != "" {
			attributes = append(attributes, &common.KeyValue{Key: pairs[i], Value: &common.AnyValue{Value: &common.AnyValue_StringValue{StringValue: value}}})
		}
	}
	return attributes
}

func number(key string, value int64) *common.KeyValue {
	return &common.KeyValue{Key: key, Value: &common.AnyValue{Value: &common.AnyValue_IntValue{IntValue: value}}}
}
