package standin

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// NewModel returns the base URL of a chat API whose key is "hush". It gives answer the last message and the whole request.
// Content that starts with [{"type" is sent as a list of parts.
func NewModel(t testing.TB, answer func(prompt, request string) (content, finishReason string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.Header.Get("Authorization") != "Bearer hush":
			http.Error(w, `{"error": {"message": "Incorrect API key provided", "code": "invalid_api_key"}}`, http.StatusUnauthorized)
		case r.URL.Path != "/v1/chat/completions" || json.Unmarshal(body, &request) != nil || len(request.Messages) == 0:
			http.Error(w, `{"error": {"type": "invalid_request_error"}}`, http.StatusBadRequest)
		default:
			content, reason := answer(request.Messages[len(request.Messages)-1].Content, string(body))
			quoted, _ := json.Marshal(content)
			if strings.HasPrefix(content, `[{"type"`) {
				quoted = []byte(content)
			}
			fmt.Fprintf(w, `{"object": "chat.completion", "usage": {"prompt_tokens": 7, "completion_tokens": 3},
				"choices": [{"index": 0, "finish_reason": %q, "message": {"role": "assistant", "refusal": null, "content": %s}}]}`, reason, quoted)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}
