package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/weft/weft/daemon/internal/access"
	"github.com/weft/weft/daemon/internal/service"
)

// roles has the least role for each route, by its operation's id. It must be held for the workflow or the run that the
// path names. A route that names neither gives only what the actor may see. One that is missing here refuses everybody.
var roles = map[string]access.Role{
	"getMe": access.Viewer, "listActivity": access.Viewer, "getStatus": access.Viewer, "getCatalog": access.Viewer,
	"listWorkflows": access.Viewer, "getWorkflow": access.Viewer, "getFile": access.Viewer, "listTimes": access.Viewer,
	"listRuns": access.Viewer, "getRun": access.Viewer, "followRuns": access.Viewer, "followRun": access.Viewer,
	// It is how the canvas reads a text. The service makes edits, and checks an unsaved text, only for an editor.
	"editDraft": access.Viewer,

	"getRunLog": access.Analyst, "preview": access.Analyst, "rows": access.Analyst, "why": access.Analyst, "lost": access.Analyst,
	"lineage": access.Analyst, "diff": access.Analyst, "changes": access.Analyst, "onward": access.Analyst, "columns": access.Analyst, "deleteSnapshot": access.Analyst,

	"triggerWorkflow": access.Operator, "pauseWorkflow": access.Operator, "resumeWorkflow": access.Operator,
	"acceptShapes": access.Operator, "releaseWorkflow": access.Operator, "cancelRun": access.Operator, "retryRun": access.Operator,
	"backfillWorkflow": access.Operator,

	"saveFile": access.Editor, "renameWorkflow": access.Editor, "copyWorkflow": access.Editor, "deleteWorkflow": access.Editor,
	"listFolder": access.Editor, "uploadFile": access.Editor, "getScript": access.Editor, "saveScript": access.Editor,
}

func (a *api) authorize(ctx huma.Context, next func(huma.Context)) {
	operation, s := ctx.Operation(), a.as(ctx.Context())
	var err error
	switch role, isKnown := roles[operation.OperationID]; {
	case !isKnown:
		err = fmt.Errorf("%w: no role has been given this route", service.ErrForbidden)
	case strings.HasPrefix(operation.Path, prefix+"/workflows/{name}"):
		err = s.Require(role, ctx.Param("name"))
	case strings.HasPrefix(operation.Path, prefix+"/runs/{id}"):
		err = s.RequireForRun(ctx.Context(), role, ctx.Param("id"))
	case !s.Actor().Grants.AllowSomewhere(role):
		err = s.Require(role, "")
	}
	if err != nil {
		refusal := a.explain(ctx.Context(), err)
		_ = huma.WriteErr(a, ctx, refusal.GetStatus(), refusal.Error())
		return
	}
	next(ctx)
}

func (a *api) forViewersOfAll(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := a.as(r.Context()).Require(access.Viewer, ""); err != nil {
			a.refuse(w, r, err)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// visitor is who a request is from.
type visitor struct {
	service.Actor
	request *http.Request
}

type visitorKey struct{}

// as returns the service for whoever has made the request.
func (a *api) as(ctx context.Context) service.Service {
	who, _ := ctx.Value(visitorKey{}).(visitor)
	return a.service.As(who.Actor)
}

func (a *api) identify(ctx context.Context, r *http.Request) (service.Actor, error) {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return a.door.HolderOf(ctx, token)
	}
	cookie, err := r.Cookie(sessionCookie(r))
	if err != nil {
		return service.Actor{}, service.ErrUnknown
	}
	return a.door.UserOf(ctx, cookie.Value)
}

func (a *api) authenticate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch actor, err := a.identify(r.Context(), r); {
		case errors.Is(err, service.ErrUnknown):
			refuse(w, http.StatusUnauthorized,
				`send the header "Authorization: Bearer TOKEN", with one from "weft tokens add" or the content of the file token in the data folder`)
		case err != nil:
			a.refuse(w, r, err)
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), visitorKey{}, visitor{actor, r})))
		}
	})
}

// isStillSignedIn lets a revocation end a stream that is open.
func (a *api) isStillSignedIn(ctx context.Context) bool {
	_, err := a.identify(ctx, ctx.Value(visitorKey{}).(visitor).request)
	return err == nil
}

func (a *api) refuse(w http.ResponseWriter, r *http.Request, err error) {
	refusal := a.explain(r.Context(), err)
	refuse(w, refusal.GetStatus(), refusal.Error())
}
