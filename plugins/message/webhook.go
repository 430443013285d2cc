package message

import (
	"context"
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// mostCharacters is where Slack cuts a text without a sign.
const mostCharacters = 40_000

type webhook struct {
	client   *web.Client
	requests []web.Request
}

func (s *settings) openWebhook(op sdk.Op, letters []letter) (channel, error) {
	address, err := web.ParseURL(s.Webhook)
	if err != nil {
		return nil, err
	}
	w := &webhook{client: s.NewClient(op.Log())}
	w.client.SecretPath = true
	for i, l := range letters {
		text := defuse(l.text)
		if length := utf8.RuneCountInString(text); length > mostCharacters {
			message := fmt.Sprintf("message %d has %d characters, and Slack cuts a text at 40,000, so none was sent; list fewer rows, as with rows[:50], or attach them to an email", i+1, length)
			return nil, &sdk.Failure{Place: sdk.At("text"), Code: "tooLarge", Message: message}
		}
		body := append(table.TextValue(text).AppendJSON([]byte(`{"text":`)), '}')
		w.requests = append(w.requests, web.Request{Method: http.MethodPost, URL: address, Body: body, Once: true})
	}
	return w, nil
}

func (w *webhook) send(ctx context.Context, i int) error {
	_, err := w.client.Do(ctx, w.requests[i])
	return err
}

func (*webhook) close() {}
