package tracing

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	resource "go.opentelemetry.io/proto/otlp/resource/v1"
	trace "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// Collector is where traces go.
type Collector struct {
	endpoint *url.URL
	isGRPC   bool
	headers  map[string]string
	timeout  time.Duration
	tls      *tls.Config
	resource *resource.Resource
}

func setting(name string) string {
	return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
}

// FromEnvironment reads the standard variables, and returns nil if they name no collector.
func FromEnvironment() (*Collector, error) {
	address := setting("ENDPOINT")
	if address == "" || strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || !strings.Contains(cmp.Or(os.Getenv("OTEL_TRACES_EXPORTER"), "otlp"), "otlp") {
		return nil, nil
	}
	c := &Collector{isGRPC: setting("PROTOCOL") == "grpc", headers: pairs(setting("HEADERS")), timeout: 10 * time.Second, resource: &resource.Resource{}}
	if c.isGRPC && !strings.Contains(address, "://") {
		address = map[bool]string{true: "http://", false: "https://"}[strings.EqualFold(setting("INSECURE"), "true")] + address
	}
	var err error
	if c.endpoint, err = url.Parse(address); err != nil || (c.endpoint.Scheme != "http" && c.endpoint.Scheme != "https") {
		return nil, errors.New("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318")
	}
	if os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" {
		c.endpoint.Path = strings.TrimSuffix(c.endpoint.Path, "/") + "/v1/traces"
	}
	if millis, err := strconv.Atoi(setting("TIMEOUT")); err == nil && millis > 0 {
		c.timeout = time.Duration(millis) * time.Millisecond
	}
	attributes := pairs(os.Getenv("OTEL_RESOURCE_ATTRIBUTES"))
	attributes["service.name"] = cmp.Or(os.Getenv("OTEL_SERVICE_NAME"), attributes["service.name"], "weft")
	for _, key := range slices.Sorted(maps.Keys(attributes)) {
		c.resource.Attributes = append(c.resource.Attributes, texts(key, attributes[key])...)
	}
	if c.tls, err = tlsConfig(); err != nil {
		return nil, fmt.Errorf("cannot use the collector's certificates: %w", err)
	}
	return c, nil
}

// pairs reads key=value,key=value, with percent escapes in the values.
func pairs(text string) map[string]string {
	found := map[string]string{}
	for pair := range strings.SplitSeq(text, ",") {
		key, escaped, isPair := strings.Cut(pair, "=")
		if value, err := url.PathUnescape(strings.TrimSpace(escaped)); isPair && err == nil {
			found[strings.TrimSpace(key)] = value
		}
	}
	return found
}

func tlsConfig() (*tls.Config, error) {
	config := &tls.Config{}
	if path := setting("CERTIFICATE"); path != "" {
		text, err := os.ReadFile(path)
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, cmp.Or(err, errors.New(path+" has none"))
		}
	}
	if setting("CLIENT_CERTIFICATE") == "" {
		return config, nil
	}
	pair, err := tls.LoadX509KeyPair(setting("CLIENT_CERTIFICATE"), setting("CLIENT_KEY"))
	config.Certificates = []tls.Certificate{pair}
	return config, err
}

// Export sends a trace for each run.
func (c *Collector) Export(ctx context.Context, runs ...Run) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	spans := &trace.ScopeSpans{Scope: &common.InstrumentationScope{Name: "weft"}}
	for _, run := range runs {
		spans.Spans = append(spans.Spans, run.spans()...)
	}
	// On the wire this is an ExportTraceServiceRequest, whose own package would bring in a gateway.
	request := &trace.TracesData{ResourceSpans: []*trace.ResourceSpans{{Resource: c.resource, ScopeSpans: []*trace.ScopeSpans{spans}}}}
	if c.isGRPC {
		return c.call(ctx, request)
	}
	return c.post(ctx, request)
}

func (c *Collector) call(ctx context.Context, request proto.Message) error {
	security := insecure.NewCredentials()
	if c.endpoint.Scheme == "https" {
		security = credentials.NewTLS(c.tls)
	}
	connection, err := grpc.NewClient(c.endpoint.Host, grpc.WithTransportCredentials(security))
	if err != nil {
		return err
	}
	defer connection.Close()
	return connection.Invoke(metadata.NewOutgoingContext(ctx, metadata.New(c.headers)),
		"/opentelemetry.proto.collector.trace.v1.TraceService/Export", request, &emptypb.Empty{})
}

func (c *Collector) post(ctx context.Context, message proto.Message) error {
	body, err := proto.Marshal(message)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	for name, value := range c.headers {
		request.Header.Set(name, value)
	}
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := (&http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: c.tls, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return errors.New("the collector answered " + response.Status)
	}
	return nil
}
