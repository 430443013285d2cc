package api

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// delivery is a request to a webhook.
type delivery struct {
	http.Header
	body []byte
}

// sender is a way of signing deliveries, and of naming them so that a repeat can be told.
type sender struct {
	header   string // that of the signature
	isSigned func(d delivery, secret string) bool
	id       func(d delivery) string
}

var senders = []sender{
	{"X-Hub-Signature-256", isSignedByGitHub, func(d delivery) string { return d.Get("X-GitHub-Delivery") }},
	{"Stripe-Signature", isSignedByStripe, stripeEventID},
	standardSender("Webhook"),
	standardSender("Svix"),
}

func sign(key []byte, prefix string, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

func isAmong(wanted string, given []string) bool {
	return slices.ContainsFunc(given, func(signature string) bool { return hmac.Equal([]byte(signature), []byte(wanted)) })
}

// isRecent keeps a request that somebody has overheard from being sent again later.
func isRecent(unixTime string) bool {
	const tolerance = 5 * time.Minute
	seconds, err := strconv.ParseInt(unixTime, 10, 64)
	return err == nil && time.Since(time.Unix(seconds, 0)).Abs() <= tolerance
}

func isSignedByGitHub(d delivery, secret string) bool {
	return isAmong("sha256="+hex.EncodeToString(sign([]byte(secret), "", d.body)), d.Values("X-Hub-Signature-256"))
}

func isSignedByStripe(d delivery, secret string) bool {
	parts := strings.Split(d.Get("Stripe-Signature"), ",")
	for _, part := range parts {
		if at, isTime := strings.CutPrefix(part, "t="); isTime {
			return isRecent(at) && isAmong("v1="+hex.EncodeToString(sign([]byte(secret), at+".", d.body)), parts)
		}
	}
	return false
}

func stripeEventID(d delivery) string {
	var event struct {
		ID string `json:"id"`
	}
	_ = json.Unmarshal(d.body, &event) // a body that is no event has no id
	return event.ID
}

// standardSender follows Standard Webhooks, whose headers Svix names after itself.
func standardSender(prefix string) sender {
	id := func(d delivery) string { return d.Get(prefix + "-Id") }
	return sender{prefix + "-Signature", func(d delivery, secret string) bool {
		at, signatures := d.Get(prefix+"-Timestamp"), strings.Fields(d.Get(prefix+"-Signature"))
		key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
		return err == nil && len(key) > 0 && isRecent(at) && isAmong("v1,"+base64.StdEncoding.EncodeToString(sign(key, id(d)+"."+at+".", d.body)), signatures)
	}, id}
}

// senderOf returns nil for a request with no signature.
func senderOf(header http.Header) *sender {
	if at := slices.IndexFunc(senders, func(s sender) bool { return header.Get(s.header) != "" }); at >= 0 {
		return &senders[at]
	}
	return nil
}

// isPing reports whether GitHub is only trying the address.
func (d delivery) isPing() bool { return d.Get("X-GitHub-Event") == "ping" }

// rows takes them out of the form that GitHub sends by default.
func (d delivery) rows() []byte {
	if d.Get("X-GitHub-Event") != "" && bytes.HasPrefix(d.body, []byte("payload=")) {
		if form, err := url.ParseQuery(string(d.body)); err == nil {
			return []byte(form.Get("payload"))
		}
	}
	return d.body
}
