// Package api is all that the daemon answers over HTTP: /api/v1, the canvas, webhooks, metrics and health.
package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/config"
	"github.com/weft/weft/daemon/internal/runner"
	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/store"
	"github.com/weft/weft/daemon/web"
)

const prefix = "/api/v1"

const mostBodyBytes = 4 << 20

type api struct {
	huma.API
	daemon   *runner.Runner
	service  service.Service // for nobody; see [api.as]
	door     service.Door
	provider *provider // nil without OpenID Connect
	log      *slog.Logger
	streams  chan struct{}   // holds one for each open stream of events
	serving  context.Context // its end closes the streams
}

// newHandler answers 401 for any path that it does not open on purpose, so that a new route cannot be left unguarded.
func newHandler(serving context.Context, daemon *runner.Runner, actions service.Service, token string, oidc config.OIDC, hosts []string, log *slog.Logger) http.Handler {
	guarded := http.NewServeMux()
	settings := huma.DefaultConfig("weft", "1")
	// Its page of docs would load scripts from another site, and its links to schemas would add a field to every reply.
	settings.OpenAPIPath, settings.DocsPath, settings.SchemasPath, settings.CreateHooks = prefix+"/openapi", "", "", nil
	settings.RejectUnknownQueryParameters = true
	settings.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	settings.Security = []map[string][]string{{"token": {}}}
	a := &api{
		API: humago.New(guarded, settings), daemon: daemon, service: actions, door: actions.Door(token), provider: newProvider(oidc), log: log, serving: serving,
		streams: make(chan struct{}, mostStreams),
	}
	a.UseMiddleware(a.authorize)
	a.addPeople()
	a.addWorkflows()
	a.addRuns()
	a.addEvents()
	a.addQuestions()
	a.addEditing()
	a.addFolder()
	a.addTimes()
	guarded.Handle("GET /metrics", a.forViewersOfAll(newMetrics(daemon, actions.As(service.Actor{Grants: access.All}))))

	open := http.NewServeMux()
	open.HandleFunc("GET /healthz", a.health)
	open.Handle("/hooks/{name...}", limitRate(hookRate, http.HandlerFunc(a.webhook)))
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET " + prefix + "/signin": a.waysToSignIn, "POST " + prefix + "/signin": a.signIn, "POST " + prefix + "/signout": a.signOut,
		"GET " + providerPath: a.goToProvider, "GET " + callbackPath: a.returnFromProvider,
	} {
		open.Handle(pattern, limitRate(hookRate, handler))
	}
	web.Register(open)
	open.Handle("/", a.authenticate(limitRate(apiRate, guarded)))
	return refuseForeign(hosts, open)
}

func (a *api) health(w http.ResponseWriter, _ *http.Request) {
	if !a.daemon.Healthy() {
		http.Error(w, "the store does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

// about is a request with a body, about one workflow.
type about[Body any] struct {
	Name string `path:"name"`
	Body Body
}

type reply[T any] struct{ Body T }

// route registers a function whose result is the body of its reply.
func route[In, Out any](a *api, operation huma.Operation, answer func(context.Context, *In) (Out, error)) {
	operation.Path, operation.MaxBodyBytes = prefix+operation.Path, cmp.Or(operation.MaxBodyBytes, mostBodyBytes)
	huma.Register(a, operation, func(ctx context.Context, in *In) (*reply[Out], error) {
		out, err := answer(ctx, in)
		if err != nil {
			return nil, a.explain(ctx, err)
		}
		return &reply[Out]{out}, nil
	})
}

var statusOfRefusal = map[error]int{
	store.ErrNotFound: http.StatusNotFound, store.ErrInvalid: http.StatusUnprocessableEntity,
	store.ErrConflict: http.StatusConflict, store.ErrBacklog: http.StatusTooManyRequests,
	service.ErrForbidden: http.StatusForbidden, service.ErrUnknown: http.StatusUnauthorized,
	service.ErrReadOnly: http.StatusForbidden, service.ErrNotKept: http.StatusGone, service.ErrBusy: http.StatusTooManyRequests,
}

// explain gives an error its status. What the database said goes only to the log.
func (a *api) explain(ctx context.Context, err error) huma.StatusError {
	if explained, ok := errors.AsType[huma.StatusError](err); ok {
		return explained
	}
	for kind, status := range statusOfRefusal {
		if !errors.Is(err, kind) {
			continue
		}
		message := err.Error()
		if status == http.StatusNotFound && a.as(ctx).Actor().Grants.Folders() != nil {
			message, _, _ = strings.Cut(message, "; ") // its hint may name workflows in other folders
		}
		return huma.NewError(status, message)
	}
	if ctx.Err() == nil {
		a.log.Error("cannot answer a request: " + err.Error())
	}
	return huma.Error503ServiceUnavailable("the store failed, and the daemon's log says how; try again")
}
