package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/weft/weft/daemon/internal/service"
	"github.com/weft/weft/daemon/internal/workflow"
)

// receipt is all that a webhook's sender learns.
type receipt struct {
	ID       string `json:"id"`
	Repeated bool   `json:"repeated"`
}

// webhook answers only once the run is stored, so a sender that is not told 2xx should send again.
func (a *api) webhook(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		refuse(w, http.StatusMethodNotAllowed, "a webhook takes POST")
		return
	}
	name, request := r.PathValue("name"), service.Delivery{Key: r.Header.Get("Idempotency-Key")}
	status, body, err := a.admit(w, r, name)
	if err != nil {
		refuse(w, status, err.Error())
		return
	}
	sent := delivery{r.Header, body}
	if sent.isPing() {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if from := senderOf(r.Header); from != nil && request.Key == "" {
		request.Key, request.IsEvent = from.id(sent), true
	}
	if request.Rows, err = workflow.TriggerRows(sent.rows()); err == nil && len(request.Key) > mostKeyBytes {
		err = fmt.Errorf("an Idempotency-Key may have at most %d bytes", mostKeyBytes)
	}
	if err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	run, repeated, err := a.service.As(service.Sender).Deliver(r.Context(), name, request)
	if err != nil {
		refusal := a.explain(r.Context(), err)
		refuse(w, refusal.GetStatus(), refusal.Error())
		return
	}
	answer(w, http.StatusAccepted, "application/json", receipt{run.ID, repeated})
}

// admit returns the body of a request that knows the webhook's secret. It tells no other which webhooks there are.
func (a *api) admit(w http.ResponseWriter, r *http.Request, name string) (status int, body []byte, _ error) {
	secret, err := a.service.As(service.Sender).WebhookSecret(r.Context(), name)
	if err != nil {
		refusal := a.explain(r.Context(), err)
		return refusal.GetStatus(), nil, refusal
	}
	from := senderOf(r.Header)
	unknown := errors.New("no webhook has this name and secret")
	if from == nil && (secret == "" || !hasBearer(r, secret)) {
		return http.StatusUnauthorized, nil, unknown
	}
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, workflow.MaxTriggerBytes))
	if errors.As(err, new(*http.MaxBytesError)) {
		return http.StatusRequestEntityTooLarge, nil, errors.New("a webhook's body may be at most 4 MiB")
	} else if err != nil {
		return http.StatusBadRequest, nil, errors.New("the body did not arrive whole")
	}
	signed := from != nil && from.isSigned(delivery{r.Header, body}, secret)
	if secret == "" || (!signed && !hasBearer(r, secret)) {
		return http.StatusUnauthorized, nil, unknown
	}
	return 0, body, nil
}
