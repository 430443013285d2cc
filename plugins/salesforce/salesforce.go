// Package salesforce is the salesforce node: the records of a SOQL query, through the REST API.
package salesforce

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/table"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "salesforce", Role: sdk.Source, Help: "Gives the records of a SOQL query.",
		Example: sdk.Example{Settings: `url = "https://example.my.salesforce.com"
clientId = "${secrets.SF_CLIENT}"
clientSecret = "${secrets.SF_SECRET}"
query = "SELECT Id, Email, Account.Name FROM Contact"`},
	})
}

type settings struct {
	URL            string `name:"url" required:"true" help:"The org's My Domain address."`
	Query          string `required:"true" code:"soql" help:"The query. :NAME stands for a parameter, or for run.date, run.scheduledAt or run.lastSuccessAt."`
	ClientID       string `name:"clientId" help:"The connected app's consumer key. With only its secret, the login is by client credentials."`
	ClientSecret   string `help:"Its consumer secret."`
	RefreshToken   string `help:"Log in with this refresh token."`
	TokenFolder    string `default:".weft-state/tokens" help:"Where the latest refresh token is kept, encrypted, if the org rotates them."`
	Username       string `help:"Log in as this user."`
	Password       string `help:"The user's password, followed by any security token."`
	AccessToken    string `help:"Use this session, and do not log in."`
	Version        string `default:"62.0" help:"The version of the API."`
	IncludeDeleted bool   `help:"Also give deleted and archived records."`
	web.Settings
}

var versionPattern = regexp.MustCompile(`^\d+\.\d$`)

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	problems := s.Settings.Check("url", s.URL)
	if (s.AccessToken == "") == (s.ClientID == "") {
		problems = append(problems, sdk.Problem{Message: "salesforce needs either a clientId to log in with, or an accessToken"})
	}
	if !versionPattern.MatchString(s.Version) {
		problems = append(problems, sdk.Problem{Place: sdk.At("version"), Message: `a version is written like "62.0"`})
	}
	if _, problem := bind(s.Query, info); problem != nil {
		problems = append(problems, *problem)
	}
	return problems
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	query, problem := bind(s.Query, op.Info())
	if problem != nil {
		return &sdk.Failure{Place: problem.Place, Code: "badInput", Message: problem.Message}
	}
	o, err := s.connect(ctx, op)
	if err != nil {
		return err
	}
	resource := "/query"
	if s.IncludeDeleted {
		resource = "/queryAll"
	}
	var first result
	if err := o.get(ctx, o.root+resource+"?"+url.Values{"q": {query}}.Encode(), &first); err != nil {
		return err
	}
	selected := parseSelection(query)
	if selected.isCountOnly() {
		return sdk.WriteBatch(op, sdk.Out, table.Record{{Name: "count", Value: table.IntValue(first.TotalSize)}}.Batch())
	}
	expected, err := o.columns(ctx, selected.object, selected)
	if err != nil {
		return err
	}
	var rows sdk.Collector
	defer rows.Close()
	var count int64
	op.Cite(sdk.Citation{Source: query, Unit: "record", Number: 1})
	if err := o.each(ctx, first, func(record json.RawMessage) error {
		row, err := o.flatten(ctx, nil, "", record, expected)
		if err != nil {
			return err
		}
		if count++; count == 1 {
			rows.Declare(expected.schema(true))
		}
		op.Progress(count, first.TotalSize)
		return rows.Add(row)
	}); err != nil {
		return err
	}
	if count == 0 {
		rows.Declare(expected.schema(false))
	}
	return rows.Emit(ctx, op, sdk.Out)
}

// org is a session with one organization.
type org struct {
	client       *web.Client
	base         *url.URL
	root         string
	descriptions map[string]*description // by the object's name in lower case
}

func (s *settings) connect(ctx context.Context, op sdk.Op) (o *org, err error) {
	o = &org{client: s.NewClient(op.Log()), root: "/services/data/v" + s.Version, descriptions: map[string]*description{}}
	if o.base, err = web.ParseURL(s.URL); err != nil || s.AccessToken != "" {
		o.client.Credentials = web.Fixed("Bearer " + s.AccessToken)
		return o, err
	}
	login := &web.Login{Config: clientcredentials.Config{
		TokenURL: o.base.ResolveReference(&url.URL{Path: "/services/oauth2/token"}).String(),
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, AuthStyle: oauth2.AuthStyleInParams,
	}}
	if s.RefreshToken != "" {
		if login.Refresh, err = newTokenFile(op.Info().Path(s.TokenFolder), s.RefreshToken); err != nil {
			return nil, err
		}
	} else if s.Username != "" {
		login.EndpointParams = url.Values{"grant_type": {"password"}, "username": {s.Username}, "password": {s.Password}}
	}
	token, err := login.Token(ctx)
	if err != nil && s.RefreshToken != "" && strings.Contains(err.Error(), "invalid_grant") {
		return nil, sdk.Failf(web.Code, "%v; authorize again for a new refreshToken, and if the org rotates them, give every workflow that uses it the same tokenFolder", err)
	} else if err != nil {
		return nil, sdk.Failf(web.Code, "%v", err)
	}
	o.client.Credentials = login
	if token.Extra("instance_url") != nil {
		instance, _ := token.Extra("instance_url").(string)
		o.base, err = web.ParseURL(instance)
	}
	return o, err
}

func (o *org) get(ctx context.Context, reference string, into any) error {
	address, err := o.base.Parse(reference)
	if err != nil || !web.SameOrigin(o.base, address) {
		return sdk.Failf(web.Code, "Salesforce named a next page that is not at %s", o.base.Host)
	}
	response, err := o.client.Do(ctx, web.Request{Method: http.MethodGet, URL: address})
	if err == nil && json.Unmarshal(response.Body, into) != nil {
		return sdk.Failf(web.Code, "this is not an answer of Salesforce's REST API: %s", web.Excerpt(string(response.Body)))
	}
	return err
}

type result struct {
	Done           bool
	TotalSize      int64
	NextRecordsURL string
	Records        []json.RawMessage
}

// each visits a result's records on all of its pages, and fails unless they are as many as it says.
func (o *org) each(ctx context.Context, page result, visit func(json.RawMessage) error) error {
	for count, seen := int64(0), map[string]bool{}; ; {
		for _, record := range page.Records {
			if err := visit(record); err != nil {
				return err
			}
		}
		next := page.NextRecordsURL
		if count += int64(len(page.Records)); page.Done && count == page.TotalSize {
			return nil
		} else if page.Done || next == "" || seen[next] {
			return sdk.Failf(web.Code, "the pages end after %d of %d records; if some were deleted meanwhile, run it again", count, page.TotalSize)
		}
		seen[next], page = true, result{}
		if err := o.get(ctx, next, &page); err != nil {
			return err
		}
	}
}
