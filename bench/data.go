//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// input is a generated file, of CSV unless its name says otherwise. Its seed is its name, so it is the same on every machine.
type input struct {
	header string
	rows   func(largest int) int
	row    func(d dice, i, largest int) string
}

const products, accounts, wideColumns = 100_000, 200_000, 300

func share(percent int) func(int) int {
	return func(largest int) int { return largest * percent / 100 }
}
func always(rows int) func(int) int { return func(int) int { return rows } }

const orderHeader = "orderId,sku,placed,kind,units,total,buyer,country,"

var countries = []string{"Kenya", "Norway", "Peru", "Japan", "Ghana"}

func order(d dice, i int) string {
	buyer := d.IntN(accounts * 11 / 10)
	return fmt.Sprintf("%d,%s,%s,%s,%d,%s,Buyer.%d@Example.org,%s,", i, d.sku(), d.day(), d.of("sale", "sale", "refund"),
		1+d.IntN(900), d.money(), buyer, countries[buyer%len(countries)])
}

func remarked(d dice, i, _ int) string {
	return order(d, i) + d.of("", "gift", `"ring twice, please"`, `"the ""blue"" one"`, "très pressé")
}

var inputs = map[string]input{
	"orders": {orderHeader + "remark", share(100), remarked},
	"web":    {orderHeader + "remark", share(50), remarked},
	"shop":   {orderHeader + "till", share(50), func(d dice, i, _ int) string { return order(d, i) + d.of("front", "back", "kiosk") }},
	"products": {"sku,listPrice,listed", always(products), func(d dice, i, _ int) string {
		return fmt.Sprintf("SKU-%08d,%s,%s", i, d.money(), d.day())
	}},
	"accounts": {"login,seat,holder", always(accounts), func(_ dice, i, _ int) string {
		return fmt.Sprintf("buyer.%d@example.org,%s,Holder no. %d", i, countries[i%len(countries)], i)
	}},
	"billed": {"invoice,total", share(60), func(d dice, i, _ int) string { return fmt.Sprint(i, ",", d.of(d.money(), d.money(), d.money(), "")) }},
	"paid":   {"invoice,total", share(60), func(d dice, i, largest int) string { return fmt.Sprint(i+largest*40/100, ",", d.money()) }},
	"issued": {"invoice,total", share(60), func(d dice, i, _ int) string {
		return fmt.Sprint(scattered(i), ",", d.of(d.money(), d.money(), d.money(), ""))
	}},
	"settled": {"invoice,total", share(60), func(d dice, i, largest int) string { return fmt.Sprint(scattered(largest-1-i), ",", d.money()) }},
	"wide": {"sku" + repeated(wideColumns, func(i int) string { return fmt.Sprint(",c", i) }), share(4), func(d dice, _, _ int) string {
		return d.sku() + repeated(wideColumns/3, func(int) string { return fmt.Sprint(",", d.IntN(10_000), ",", d.money(), ",", d.of(countries...)) })
	}},
	"reviews": {"sku,review", share(5), func(d dice, _, _ int) string {
		return d.sku() + `,"` + repeated(100+d.IntN(400), func(int) string {
			return d.of("sturdy ", "arrived ", "early, ", "and ", "would ", "buy ", "again.\n", `""fine"" `, "the ", "naïve ")
		}) + `"`
	}},
	"clicks": {"click,page,at", share(100), func(d dice, i, _ int) string {
		return fmt.Sprintf("%d,/shop/%d,%s", i, d.IntN(1+d.IntN(1+d.IntN(50_000)))*d.IntN(2), d.day()) // half go to one page
	}},
	"events.jsonl": {"", share(100), func(d dice, i, _ int) string {
		return fmt.Sprintf(`{"event":%d,"sku":%q,"day":%q,"kind":%q,"total":%s}`, i, d.sku(), d.day(), d.of("view", "basket", "sale"), d.money())
	}},
	"tags": {"page,tag", always(150_000), func(_ dice, i, _ int) string { return fmt.Sprintf("/shop/%d,tag%d", i/3, i%1000) }},
	"sent": {"parcel,sent,weight", share(100), func(d dice, _, largest int) string {
		return fmt.Sprintf("P%010d,%s,%s", d.IntN(largest*11/10), d.day(), d.money())
	}},
	"received": {"parcel,received,depot", share(100), func(d dice, i, largest int) string {
		const stride = 1_000_003 // a prime, so every parcel comes once and far from its neighbours
		return fmt.Sprintf("P%010d,%s,%s", i*stride%largest, d.day(), d.of(countries...))
	}},
}

// scattered gives each number an id of its own, far from its neighbours'.
func scattered(i int) uint32 { return uint32(i) * 2_654_435_761 }

func repeated(n int, piece func(int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(piece(i))
	}
	return text.String()
}

type dice struct{ *rand.Rand }

func (d dice) of(choices ...string) string { return choices[d.IntN(len(choices))] }
func (d dice) sku() string                 { return fmt.Sprintf("SKU-%08d", d.IntN(products*11/10)) }
func (d dice) money() string               { return fmt.Sprintf("%d.%02d", d.IntN(10_000), d.IntN(100)) }
func (d dice) day() string {
	return time.Date(2025, 1, 1+d.IntN(730), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// generate writes those of the inputs that the current folder lacks.
func generate(names []string, largest int) error {
	for _, name := range names {
		path := name
		if filepath.Ext(name) == "" {
			path += ".csv"
		}
		if _, err := os.Stat(path); err == nil {
			continue
		}
		file, err := os.Create(name + ".partial")
		if err != nil {
			return err
		}
		var seed [32]byte
		copy(seed[:], name)
		in, d, out := inputs[name], dice{rand.New(rand.NewChaCha8(seed))}, bufio.NewWriter(file)
		if in.header != "" {
			fmt.Fprintln(out, in.header)
		}
		for i := range in.rows(largest) {
			fmt.Fprintln(out, in.row(d, i, largest))
		}
		if err := errors.Join(out.Flush(), file.Sync(), file.Close()); err != nil {
			return err
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	return nil
}
