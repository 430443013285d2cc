// Package httpnode is the http node: it reads a JSON API as a table, asks it about each row, or sends it rows.
package httpnode

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/weft/weft/internal/charset"
	"github.com/weft/weft/internal/web"
	"github.com/weft/weft/sdk"
)

// Type returns the node type.
func Type() sdk.NodeType {
	return sdk.Define[settings](sdk.Spec{
		Type: "http", ReadsTables: true, RowsOptional: true, Loads: true,
		Help: "Reads a JSON API as a table, makes a request for each row, or sends rows in batches.",
		Example: sdk.Example{Settings: `url = "https://api.example.com/orders"
auth = { bearer = "${secrets.SHOP_TOKEN}" }
records = "data"
page = { by = "link" }`},
	})
}

type settings struct {
	URL    string            `name:"url" required:"true" help:"The address. With per = \"row\", {NAME} in its path or query stands for that column's value."`
	Per    string            `default:"table" enum:"table,row,batch" help:"table reads a table. row makes a request for each row, and adds the answer. batch sends the rows as JSON lists."`
	Method string            `enum:"GET,POST,PUT,PATCH,DELETE" help:"By default POST for batches and where there is a body, and otherwise GET."`
	Query  map[string]string `help:"Further parameters of the query, which are escaped."`
	Auth   *auth             `help:"A bearer token, a user's name and password, or an OAuth2 client."`
	Effect string            `enum:"none,repeatable,once" help:"What a request does to the server. By default GET does nothing, PUT and DELETE are repeatable, and any other may happen only once."`
	web.Settings

	Encoding       string `help:"The encoding of the answers, where the charset that they name is wrong or missing."`
	ReportedErrors string `default:"fail" enum:"fail,ignore" help:"For a request with an effect: what a 2xx answer that reports errors does."`

	Body    string  `help:"For a table: the JSON to send."`
	Records string  `help:"For a table: the path to the list of records in each answer, such as data.items."`
	Page    *paging `help:"For a table: how to get from one page to the next. For rows, by = \"none\" accepts the first page of a list."`

	Columns     []column `help:"For rows: what to read from each answer. By default all of it goes in the json column response."`
	NotFound    string   `default:"fail" enum:"fail,null" help:"For rows: what the status 404 does."`
	Concurrency int      `default:"1" min:"1" help:"For rows: how many requests may be under way at once."`

	BatchRows int    `default:"100" min:"1" help:"For batches: the most rows in one request."`
	Wrap      string `help:"For batches: send an object with the list under this key."`
}

type column struct {
	Name     string `required:"true"`
	Path     string `help:"Where it is in the answer, such as geo.lat. By default, its name."`
	Type     string `default:"text" enum:"text,bool,int,decimal,float,date,timestamp,json"`
	Optional bool   `help:"An answer that lacks it gives null, and is no failure."`
}

func (s *settings) method() string {
	if s.Per == "batch" || s.Body != "" {
		return cmp.Or(s.Method, http.MethodPost)
	}
	return cmp.Or(s.Method, http.MethodGet)
}

func (s *settings) effect() string {
	usual := map[string]string{http.MethodGet: "none", http.MethodPut: "repeatable", http.MethodDelete: "repeatable"}
	return cmp.Or(s.Effect, usual[s.method()], "once")
}

func (s *settings) Check(info sdk.Info) []sdk.Problem {
	problems := s.Settings.Check("url", s.URL)
	reject := func(setting, message, hint string) {
		problems = append(problems, sdk.Problem{Place: sdk.At(setting), Message: message, Hint: hint})
	}
	for _, only := range []struct {
		setting, per string
		given        bool
	}{
		{"body", "table", s.Body != ""}, {"records", "table", s.Records != ""}, {"page", "table", s.Page != nil && (s.Per != "row" || s.Page.By != "none")},
		{"columns", "row", s.Columns != nil}, {"notFound", "row", s.NotFound != "fail"}, {"concurrency", "row", s.Concurrency > 1},
		{"wrap", "batch", s.Wrap != ""},
	} {
		if only.given && s.Per != only.per {
			reject(only.setting, only.setting+` is only for per = "`+only.per+`"`, "")
		}
	}
	switch {
	case s.Per != "table" && !info.HasRows:
		reject("per", "this node starts with no rows, so it would make no request", "give it one wire, or a merge")
	case s.Per == "table" && info.HasRows && s.Body == "" && s.method() != http.MethodGet:
		reject("method", "this request would leave the node's rows out", `to send them, set per = "batch" or "row"`)
	case s.Per == "batch" && (s.method() == http.MethodGet || s.effect() == "none"):
		reject("per", "a batch is sent to have an effect, with a method that has a body", "")
	case s.Per != "row" && namesColumn.MatchString(s.URL):
		reject("url", `{NAME} stands for a column only with per = "row"`, "to send the braces themselves, write %7B and %7D")
	}
	if _, err := charset.ForReading(s.Encoding); s.Encoding != "" && err != nil {
		reject("encoding", err.Error(), "")
	}
	_, inColumns := web.Schema(s.columns())
	return slices.Concat(problems, s.Auth.check(), inColumns, s.Page.check())
}

func (s *settings) Run(ctx context.Context, op sdk.Op) error {
	client := s.NewClient(op.Log())
	client.Credentials, client.Encoding = s.Auth.credentials(), s.Encoding
	if s.Per == "table" {
		return s.readTable(ctx, op, client)
	}
	op.ReleaseTables()
	rows, err := op.Rows(ctx)
	if err != nil {
		return err
	}
	if s.Per == "row" {
		return s.askPerRow(ctx, op, client, rows)
	}
	return s.sendBatches(ctx, op, client, rows)
}

func (s *settings) permit(ctx context.Context, op sdk.Op) error {
	switch s.effect() {
	case "none":
		return nil
	case "repeatable":
		return op.Permit(ctx, sdk.Repeatable)
	}
	return op.Permit(ctx, sdk.Unrepeatable)
}

func (s *settings) request(address string, body []byte) (web.Request, error) {
	parsed, err := web.ParseURL(address)
	if err != nil {
		return web.Request{}, err
	}
	return web.Request{Method: s.method(), URL: withQuery(parsed, s.Query), Body: body, Once: s.effect() == "once"}, nil
}
