//go:build linux

package main

import (
	"cmp"
	"os/exec"
)

// job is one task, as each tool's user would write it. weft's is jobs/NAME.toml.
type job struct {
	name   string
	inputs []string
	sql    string // DuckDB's, which is also the right answer
	polars string
	format string // of its output, if that is not csv
	miller string // for a job that needs a script, in which only Miller competes
}

const withProducts = "FROM 'orders.csv' LEFT JOIN 'products.csv' USING (sku)"

func leftJoin(left, right, key string) string {
	return "csv('" + left + ".csv').join(csv('" + right + ".csv'), on='" + key + "', how='left', maintain_order='left')"
}

func fullMerge(name, first, second string) job {
	return job{
		name: name, inputs: []string{first, second},
		sql: "SELECT invoice, coalesce(a.total, b.total) FROM '" + first + ".csv' a FULL JOIN '" + second + ".csv' b USING (invoice)",
		polars: "pl.concat([csv('" + first + ".csv'), csv('" + second + ".csv')])" +
			".group_by('invoice', maintain_order=True).agg(pl.col('total').drop_nulls().first())",
	}
}

var jobs = []job{
	{name: "join", inputs: []string{"orders", "products"}, sql: withProducts, polars: leftJoin("orders", "products", "sku")},
	{name: "lookup", inputs: []string{"orders", "products"}, sql: withProducts, polars: leftJoin("orders", "products", "sku")},
	{
		name: "computed-keys", inputs: []string{"orders", "accounts"},
		sql: "SELECT orderId, total, holder FROM 'orders.csv' JOIN 'accounts.csv' ON lower(trim(buyer)) = login AND country = seat",
		polars: "csv('orders.csv').with_columns(login=pl.col('buyer').str.strip_chars().str.to_lowercase())" +
			".join(csv('accounts.csv'), left_on=['login', 'country'], right_on=['login', 'seat'], maintain_order='left').select('orderId', 'total', 'holder')",
	},
	{
		name: "union", inputs: []string{"web", "shop"},
		sql: "FROM 'web.csv' UNION ALL BY NAME FROM 'shop.csv'", polars: "pl.concat([csv('web.csv'), csv('shop.csv')], how='diagonal')",
	},
	fullMerge("full-merge", "billed", "paid"),
	fullMerge("scattered-merge", "issued", "settled"),
	{
		name: "script", inputs: []string{"orders"},
		sql:    "SELECT *, CASE kind WHEN 'refund' THEN -units ELSE units END, CASE WHEN total >= 5000 THEN 'manual' ELSE 'auto' END FROM 'orders.csv'",
		miller: `$net = $kind == "refund" ? -$units : $units; $approval = $total >= 5000 ? "manual" : "auto"`,
	},
	{
		name: "wide", inputs: []string{"wide", "products"},
		sql: "FROM 'wide.csv' LEFT JOIN 'products.csv' USING (sku)", polars: leftJoin("wide", "products", "sku"),
	},
	{
		name: "long-text", inputs: []string{"reviews", "products"},
		// DuckDB's parallel reader refuses these quoted line breaks.
		sql: "FROM read_csv('reviews.csv', parallel = false) LEFT JOIN 'products.csv' USING (sku)", polars: leftJoin("reviews", "products", "sku"),
	},
	{
		name: "skewed", inputs: []string{"clicks", "tags"},
		sql: "FROM 'clicks.csv' LEFT JOIN 'tags.csv' USING (page)", polars: leftJoin("clicks", "tags", "page"),
	},
	{
		name: "totals", inputs: []string{"orders"}, sql: "SELECT country, kind, sum(units), count(*) FROM 'orders.csv' GROUP BY ALL",
		polars: "csv('orders.csv').group_by('country', 'kind').agg(pl.col('units').sum(), pl.len())",
	},
	{
		name: "window", inputs: []string{"orders"},
		sql:    "SELECT orderId, sum(units) OVER (PARTITION BY sku ORDER BY placed, orderId) FROM 'orders.csv'",
		polars: "csv('orders.csv').select('orderId', pl.col('units').cum_sum().over('sku', order_by=['placed', 'orderId']))",
	},
	{
		name: "sort", inputs: []string{"orders"}, sql: "FROM 'orders.csv' ORDER BY total DESC, orderId",
		polars: "csv('orders.csv').sort('total', 'orderId', descending=[True, False])",
	},
	{name: "json-lines", inputs: []string{"events.jsonl"}, sql: "FROM 'events.jsonl'", polars: "pl.scan_ndjson('events.jsonl')"},
	{name: "to-parquet", inputs: []string{"orders"}, format: "parquet", sql: "FROM 'orders.csv'", polars: "csv('orders.csv', try_parse_dates=True)"},
	{
		name: "large-join", inputs: []string{"sent", "received"},
		sql: "FROM 'sent.csv' LEFT JOIN 'received.csv' USING (parcel)", polars: leftJoin("sent", "received", "parcel"),
	},
}

// outputs are the files that weft and then the peers write.
func (j job) outputs() []string {
	ending := "." + cmp.Or(j.format, "csv")
	return []string{"by-weft" + ending, "by-duckdb" + ending, "by-polars" + ending, "by-miller" + ending}
}

// peerCommands gives nil for a peer that is not installed, or that does not compete.
func (j job) peerCommands() [][]string {
	commands, outputs := make([][]string, 3), j.outputs()
	if j.miller == "" && exec.Command("duckdb", "--version").Run() == nil {
		commands[0] = []string{"duckdb", "-c", "COPY (" + j.sql + ") TO '" + outputs[1] + "'"}
	}
	if j.polars != "" && exec.Command("python", "-c", "import polars").Run() == nil {
		commands[1] = []string{"python", "-c", "import polars as pl; csv = pl.scan_csv; " + j.polars + ".sink_" + cmp.Or(j.format, "csv") + "('" + outputs[2] + "')"}
	}
	if j.miller != "" && exec.Command("mlr", "--version").Run() == nil {
		commands[2] = []string{"sh", "-c", `exec mlr --csv put "$0" ` + j.inputs[0] + ".csv > " + outputs[3], j.miller}
	}
	return commands
}
