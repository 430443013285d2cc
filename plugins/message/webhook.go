package message

import (
	"context"
	"net/http"
	"strings"

	"github.com/weft/weft/plugins/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// mostCharacters is where Slack cuts a text without a sign.
const mostCharacters = 40_000

// Slack wants &, < and > escaped as in HTML, which keeps a value from becoming a link or a mention. It decodes no others.
var quotes = strings.NewReplacer("&#34;", `"`, "&#39;", "'")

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
	for _, l := range letters {
		text := []rune(quotes.Replace(l.text))
		if len(text) > mostCharacters {
			const mark = "… (cut short)"
			text = append(text[:mostCharacters-len(mark)], []rune(mark)...)
			op.Log().Warn("the text has over 40,000 characters, and is cut short")
		}
		body := append(table.TextValue(string(text)).AppendJSON([]byte(`{"text":`)), '}')
		w.requests = append(w.requests, web.Request{Method: http.MethodPost, URL: address, Body: body, Once: true})
	}
	return w, nil
}

func (w *webhook) send(ctx context.Context, i int) error {
	_, err := w.client.Do(ctx, w.requests[i])
	return err
}

func (*webhook) close() {}
