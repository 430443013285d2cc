package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"testing"
	"time"
)

func TestEachSendersEventRunsOnceEvenIfItCameDuringAPause(t *testing.T) {
	t.Parallel()
	d := newDaemon(t)
	const hook, key = "/hooks/events", "a key of 24 bytes, or so"
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(key))
	write(t, d.path("secrets/HOOK"), secret)
	d.workflow("events", `triggers.webhook.secret = "${secrets.HOOK}"
nodes.posted.type = "trigger"
nodes.save = { type = "write-file", from = "posted", path = "last.csv" }`)
	d.start("--secrets", "secrets")
	sign := func(key, text string) []byte {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	github := func(event, body string) []string {
		return []string{"X-Hub-Signature-256", fmt.Sprintf("sha256=%x", sign(secret, body)), "X-GitHub-Event", event, "X-GitHub-Delivery", "one"}
	}
	stripe := func(at int64, body string) []string {
		return []string{"Stripe-Signature", fmt.Sprintf("t=%d,v1=00,v1=%x", at, sign(secret, fmt.Sprint(at, ".", body)))}
	}
	standard := func(at int64, body string) []string {
		signature := base64.StdEncoding.EncodeToString(sign(key, fmt.Sprint("msg_1.", at, ".", body)))
		return []string{"webhook-id", "msg_1", "webhook-timestamp", fmt.Sprint(at), "webhook-signature", "v1,AA== v1," + signature}
	}
	d.weft(0, "pause", "events")
	now, form := time.Now().Unix(), "payload="+url.QueryEscape(`{"id": "push 1"}`)
	d.expect(204, "", "POST", hook, "{}", github("ping", "{}")...)
	for try, repeated := range []string{"false", "true"} {
		event := fmt.Sprintf(`{"id": "evt_1", "pending_webhooks": %d}`, try)
		d.expect(202, repeated, "POST", hook, form, github("push", form)...)
		d.expect(202, repeated, "POST", hook, event, stripe(now, event)...)
		d.expect(202, repeated, "POST", hook, `{"id": 3}`, standard(now, `{"id": 3}`)...)
	}
	for _, forged := range [][]string{stripe(now-3600, "{}"), stripe(now, "[]"), standard(now-3600, "{}"), standard(now, "[]")} {
		d.expect(401, "", "POST", hook, "{}", forged...)
	}
	d.weft(0, "trigger", "events", "--wait")
	if runs := d.runs("events"); len(runs) != 4 || count(runs, "queued") != 3 {
		t.Fatal(runs)
	}
	d.weft(0, "resume", "events")
	d.await("the runs", func() bool { return count(d.runs("events"), "succeeded") == 4 })
	d.awaitFile("last.csv", "id\n3\n")
}
