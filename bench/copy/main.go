// Command copy times a CSV file going into Postgres through weft and through psql's \copy, and a history load beside
// an append. docs/sql.md explains it.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/weft/weft/internal/testenv/pgtest"
)

var (
	weft   = flag.String("weft", "./weft", "the weft binary")
	rows   = flag.Int("rows", 1_000_000, "the rows of the file")
	repeat = flag.Int("repeat", 7, "how often to run each, in turn")
)

const (
	columns  = "(id bigint, customer text, sku text, quantity integer, price numeric(10,2), day date, placed timestamptz, paid boolean)"
	checksum = "SELECT count(*), sum(hashtext(orders::text)) FROM orders"
	workflow = `[nodes.orders]
type = "load-file"
path = "orders.csv"

[nodes.save]
type = "sql-write"
from = "orders"
url = %q
table = "orders"
`
)

func main() {
	flag.Parse()
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "copy:", err)
		os.Exit(1)
	}
}

func orders() []byte {
	dice := rand.New(rand.NewPCG(1, 2))
	data := []byte("id,customer,sku,quantity,price,day,placed,paid\n")
	for i := range *rows {
		placed := time.Unix(1_767_225_600+dice.Int64N(365*86_400), 0).UTC()
		data = fmt.Appendf(data, "%d,Customer %d,SKU-%08d,%d,%d.%02d,%s,%s,%t\n", i+1, dice.IntN(50_000), dice.IntN(100_000), 1+dice.IntN(20),
			dice.IntN(10_000), dice.IntN(100), placed.Format(time.DateOnly), placed.Format(time.RFC3339), dice.IntN(2) == 0)
	}
	return data
}

func run() error {
	server, err := pgtest.New()
	if err != nil {
		return err
	}
	defer server.Remove()
	folder, err := os.MkdirTemp("", "weft-copy")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	csv, toml := filepath.Join(folder, "orders.csv"), filepath.Join(folder, "load.toml")
	if err := errors.Join(os.WriteFile(csv, orders(), 0o600), os.WriteFile(toml, fmt.Appendf(nil, workflow, server.URL), 0o600)); err != nil {
		return err
	}
	psql := func(command string) []string { return []string{"psql", "-XqAt", server.URL, "-c", command} }
	loaders := [][]string{psql(`\copy orders FROM '` + csv + `' CSV HEADER`), {*weft, "run", "--fresh", toml}}
	var times [2][]float64
	var first []byte
	for range *repeat {
		for i, loader := range loaders {
			_, unready := output(psql("DROP TABLE IF EXISTS orders; CREATE TABLE orders " + columns + " WITH (autovacuum_enabled = off); CHECKPOINT"))
			start := time.Now()
			_, failed := output(loader)
			times[i] = append(times[i], time.Since(start).Seconds())
			sum, unread := output(psql(checksum))
			if err := errors.Join(unready, failed, unread); err != nil {
				return err
			}
			if first == nil {
				first = sum
			} else if !bytes.Equal(sum, first) {
				return fmt.Errorf("the tables differ: %s and %s", first, sum)
			}
		}
	}
	report("psql", "weft", times)
	return timeHistory(folder, server.URL, psql)
}

func report(peerName, ownName string, times [2][]float64) {
	slices.Sort(times[0])
	slices.Sort(times[1])
	fmt.Printf("| Run | %s | %s | %[2]s ÷ %[1]s |\n|---|---|---|---|\n", peerName, ownName)
	for i, name := range []string{"Best", "Median"} {
		own, peer := times[1][i**repeat/2], times[0][i**repeat/2]
		fmt.Printf("| %s | %.2f s | %.2f s | %.2f |\n", name, peer, own, own/peer)
	}
}

func output(command []string) ([]byte, error) {
	said, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", command[0], err, said)
	}
	return said, nil
}
