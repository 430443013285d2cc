package tracing

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/weft/weft/daemon/internal/engine"
)

func TestARunReachesACollectorByEitherProtocol(t *testing.T) {
	received := make(chan *trace.TracesData, 1)
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		data := &trace.TracesData{}
		if proto.Unmarshal(body, data) != nil || r.URL.Path != "/v1/traces" || r.Header.Get("Key") != "a b" || r.Header.Get("Content-Type") != "application/x-protobuf" {
			w.WriteHeader(http.StatusBadRequest)
		}
		received <- data
	}))
	defer web.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	rpc := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		data := &trace.TracesData{}
		method, _ := grpc.MethodFromServerStream(stream)
		if stream.RecvMsg(data) != nil || method != "/opentelemetry.proto.collector.trace.v1.TraceService/Export" || metadata.ValueFromIncomingContext(stream.Context(), "key")[0] != "a b" {
			return io.ErrUnexpectedEOF
		}
		received <- data
		return stream.SendMsg(&emptypb.Empty{})
	}))
	go func() { _ = rpc.Serve(listener) }()
	defer rpc.Stop()

	start := time.Unix(100, 0)
	run := Run{ID: "r", Workflow: "finance/close", Status: "failed", Caller: "c", StartedAt: start, EndedAt: start.Add(time.Minute), Nodes: engine.NodeReports{{
		ID: "load", Status: engine.Failed, Start: engine.Duration(time.Second), Duration: engine.Duration(time.Second), Error: &engine.ErrorReport{Code: "io", Message: "private"},
	}}}
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "key=a%20b")
	for protocol, endpoint := range map[string]string{"http/protobuf": web.URL, "grpc": "http://" + listener.Addr().String()} {
		t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", protocol)
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", endpoint)
		collector, err := FromEnvironment()
		if err == nil {
			err = collector.Export(t.Context(), run)
		}
		if err != nil {
			t.Fatal(protocol, err)
		}
		data := <-received
		spans := data.ResourceSpans[0].ScopeSpans[0].Spans
		if len(spans) != 2 || spans[0].Name != "finance/close" || !bytes.Equal(spans[1].ParentSpanId, spans[0].SpanId) || !bytes.Equal(spans[1].TraceId, spans[0].TraceId) ||
			spans[1].EndTimeUnixNano != 102e9 || spans[1].Status.Message != "io" || len(spans[0].Links) != 1 || bytes.Contains([]byte(data.String()), []byte("private")) {
			t.Error(protocol, data)
		}
	}
	t.Setenv("OTEL_SDK_DISABLED", "true")
	if collector, _ := FromEnvironment(); collector != nil {
		t.Error("it is not disabled")
	}
}
