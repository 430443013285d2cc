package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// tpchTables has each table's prefix, and then its columns. A column with no type is text.
var tpchTables = map[string]string{
	"region":   "r regionkey:int name comment",
	"nation":   "n nationkey:int name regionkey:int comment",
	"supplier": "s suppkey:int name address nationkey:int phone acctbal:decimal comment",
	"customer": "c custkey:int name address nationkey:int phone acctbal:decimal mktsegment comment",
	"part":     "p partkey:int name mfgr brand type size:int container retailprice:decimal comment",
	"partsupp": "ps partkey:int suppkey:int availqty:int supplycost:decimal comment",
	"orders":   "o orderkey:int custkey:int orderstatus totalprice:decimal orderdate:date orderpriority clerk shippriority:int comment",
	"lineitem": "l orderkey:int partkey:int suppkey:int linenumber:int quantity:decimal extendedprice:decimal discount:decimal tax:decimal " +
		"returnflag linestatus shipdate:date commitdate:date receiptdate:date shipinstruct shipmode comment",
}

func TestTheTPCHWorkflowsPassCheckWithTheirColumns(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS(repository+"/bench/tpch")); err != nil {
		t.Fatal(err)
	}
	var flow strings.Builder
	for name, spec := range tpchTables {
		words := strings.Fields(spec)
		var cells []string
		for _, word := range words[1:] {
			column, typ, _ := strings.Cut(word, ":")
			cells = append(cells, words[0]+"_"+column+" = "+map[string]string{"": "'a'", "int": "1", "decimal": "1.25", "date": "1995-01-01"}[typ])
		}
		fmt.Fprintf(&flow, "nodes.%s = { type = 'static-data', rows = [{ %s }] }\n", name, strings.Join(cells, ", "))
		fmt.Fprintf(&flow, "nodes.save_%s = { type = 'write-file', from = '%[1]s', path = '%[1]s.parquet' }\n", name)
	}
	maker := filepath.Join(folder, "data", "tables.toml")
	write(t, maker, flow.String())
	if output, err := exec.Command("weft", "run", maker).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	output, err := exec.Command("weft", append([]string{"check"}, must(filepath.Glob(folder+"/q*.toml"))...)...).CombinedOutput()
	if err != nil || strings.Count(string(output), ": valid") != 22 || strings.Contains(string(output), "could not check") {
		t.Errorf("%v\n%s", err, output)
	}
}
