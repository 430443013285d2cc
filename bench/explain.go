//go:build linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/bench/internal/rig"
)

const explained = `
[nodes]
orders = { type = "load-file", path = "../orders.csv" }
products = { type = "load-file", path = "../products.csv" }
joined = { type = "join", from = ["orders", "products"], joinType = "left", keys = ["sku"] }
priced = { type = "formula", from = "joined", formula = 'filterRows(kind == "sale") setProp("listValue", units * listPrice)' }
detail = { type = "write-file", from = "priced", path = "detail.csv" }
totals = { type = "write-file", from = "priced", path = "totals.csv", merge = 'summarize(by(country), value = sum(listValue))' }
`

// measureExplaining times a run with a recording and without, and then questions about the recording.
func measureExplaining(binary string) error {
	if err := errors.Join(generate([]string{"orders", "products"}, *rows), os.RemoveAll("explained"), os.Mkdir("explained", 0o755), os.Chdir("explained")); err != nil {
		return err
	}
	fmt.Println("| Step | weft |\n|---|---|")
	var best [2]usage
	for range *repeat {
		for i, isAudited := range []bool{false, true} {
			if err := errors.Join(os.RemoveAll(".weft-audit"), os.WriteFile("report.toml", fmt.Append(nil, "audit = ", isAudited, explained), 0o644)); err != nil {
				return err
			}
			used, err := measure([]string{binary, "run", "--fresh", "report.toml", "--memory", *memory})
			if err != nil {
				return err
			}
			if best[i].seconds == 0 || used.seconds < best[i].seconds {
				best[i] = used
			}
		}
	}
	fmt.Printf("| The run | %s |\n| The same, recorded | %s, which is %.2f times as long |\n", best[0], best[1], best[1].seconds/best[0].seconds)
	recordings, _ := filepath.Glob(".weft-audit/*")
	config := fmt.Appendf(nil, "workflows = \"workflows\"\naudit = \".weft-audit\"\nmemory = %q\n", *memory)
	if err := errors.Join(os.Mkdir("workflows", 0o755), os.WriteFile("config.toml", config, 0o644)); err != nil {
		return err
	}
	serve := exec.Command(binary, "serve")
	serve.Dir = "."
	daemon, err := rig.Serve(context.Background(), serve)
	if daemon != nil {
		defer daemon.Kill()
	}
	if err != nil {
		return err
	}
	return askAbout(daemon, filepath.Base(recordings[0]))
}

func askAbout(daemon *rig.Daemon, run string) error {
	type body = map[string]any
	var opened struct{ Snapshot string }
	for _, q := range []struct {
		step, route string
		body        body
	}{
		{"Opening the recording", "rows", body{"node": "detail", "run": run, "keep": true}},
		{"The story of a cell", "why", body{"node": "detail", "row": *rows / 2, "column": "listValue"}},
		{"The same, of a row that a test picks", "why", body{"node": "detail", "where": fmt.Sprintf("orderId > %d", *rows*9/10), "column": "listValue"}},
		{"Where a row went", "lost", body{"node": "detail", "where": fmt.Sprintf("orderId == %d", *rows*9/10)}},
		{"Opening its totals", "rows", body{"node": "totals"}},
		{"The story of a total", "why", body{"node": "totals", "row": 1, "column": "value"}},
		{"Which total a row went into", "lost", body{"node": "totals", "where": fmt.Sprintf("orderId > %d", *rows-5)}},
	} {
		if opened.Snapshot != "" {
			q.body["snapshot"] = opened.Snapshot
		}
		started := time.Now()
		if err := post(daemon, q.route, q.body, &opened); err != nil {
			return fmt.Errorf("%s: %w", q.step, err)
		}
		fmt.Printf("| %s | %s |\n", q.step, usage{time.Since(started).Seconds(), treeKiB(strconv.Itoa(daemon.Process.Pid))})
	}
	return nil
}

func post(daemon *rig.Daemon, route string, body, answer any) error {
	token, err := os.ReadFile("weft-data/token")
	if err != nil {
		return err
	}
	text, _ := json.Marshal(body) // it has only texts and numbers
	request, err := http.NewRequest(http.MethodPost, daemon.Said("listening").URL+"/api/v1/workflows/report/"+route, bytes.NewReader(text))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+strings.TrimSpace(string(token)))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(response.Body); err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %s", response.Status, text))
	}
	return json.Unmarshal(text, answer)
}
