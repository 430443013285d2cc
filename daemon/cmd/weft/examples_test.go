package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/weft/weft/daemon/internal/workflow"
	"github.com/weft/weft/internal/testenv/standin"
)

func TestEveryExampleIsListedAndPassesItsTests(t *testing.T) {
	t.Parallel()
	const root = repository + "/examples"
	paths := slices.Concat(must(filepath.Glob(root+"/*.toml")), must(filepath.Glob(root+"/*/*.toml")))
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool {
		return strings.HasSuffix(path, workflow.TestSuffix) || strings.Contains(path, "/team/")
	}) {
		t.Run(workflow.Name(path), func(t *testing.T) {
			t.Parallel()
			if link := "(" + filepath.ToSlash(must(filepath.Rel(root, path))) + ")"; !strings.Contains(read(t, root+"/README.md"), link) {
				t.Errorf("the examples' README has no link %s", link)
			}
			if output, err := exec.Command("weft", "test", path).CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, output)
			}
		})
	}
}

func TestTheTeamExamplePassesInEachEnvironmentWithNoSecret(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"check", "."}, {"check", ".", "--env", "prod"}, {"test", "--env", "dev"}, {"test", "--env", "prod"}} {
		command := exec.Command("weft", args...)
		command.Dir = repository + "/examples/team"
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "statements") {
			t.Errorf("%v: %v\n%s", args, err, output)
		}
	}
}

func TestTheReconcileExampleMailsOnlyBreaks(t *testing.T) {
	t.Parallel()
	smtp, folder := standin.NewSMTP(t), t.TempDir()
	for _, name := range []string{"reconcile.toml", "data/bank.csv", "data/ledger.csv"} {
		write(t, filepath.Join(folder, name), read(t, repository+"/examples/reconcile/"+name))
	}
	reconcile := func() {
		t.Helper()
		run := exec.Command("weft", "run", filepath.Join(folder, "reconcile.toml"), "--at", "2026-03-03",
			"--param", "smtpServer="+smtp.Address, "--param", "smtpSecurity=none")
		run.Env = append(run.Environ(), "WEFT_SECRET_SMTP_PASSWORD=hush")
		if output, err := run.CombinedOutput(); err != nil || len(smtp.Mails()) != 1 {
			t.Fatalf("%v, and %d mails in all\n%s", err, len(smtp.Mails()), output)
		}
	}
	reconcile()
	mail := smtp.Mails()[0]
	if !slices.Equal(mail.To, []string{"accounts@example.com"}) || mail.Header.Get("Subject") != "Bank breaks on 2026-03-03: 3" ||
		!strings.Contains(mail.Parts["text/plain"], "add up to -331.90 EUR") {
		t.Errorf("%v %v %s", mail.To, mail.Header, mail.Parts["text/plain"])
	}
	book := must(excelize.OpenReader(strings.NewReader(mail.Parts["breaks-2026-03-03.xlsx"])))
	defer book.Close()
	type look struct {
		shown, fill, format string
		bold                bool
	}
	for cell, want := range map[string]look{
		"A1": {shown: "problem", bold: true},
		"A2": {shown: "not at the bank", fill: "FFEB9C"},
		"D3": {shown: "Kontoführung Februar"},
		"A4": {shown: "amounts differ", fill: "FFC7CE"},
		"E4": {shown: "-98.10", format: "#,##0.00"},
		"G4": {shown: "-9.00", format: "#,##0.00", bold: true},
		"A5": {},
	} {
		style := must(book.GetStyle(must(book.GetCellStyle("Sheet1", cell))))
		got := look{shown: must(book.GetCellValue("Sheet1", cell)), fill: strings.Join(style.Fill.Color, ""), bold: style.Font != nil && style.Font.Bold}
		if style.CustomNumFmt != nil {
			got.format = *style.CustomNumFmt
		}
		if got != want {
			t.Errorf("%s is %+v, not %+v", cell, got, want)
		}
	}

	// Once the books agree, no second mail comes.
	bank, ledger := filepath.Join(folder, "data/bank.csv"), filepath.Join(folder, "data/ledger.csv")
	write(t, bank, strings.Replace(read(t, bank), "Februar", "RE-1005", 1))
	write(t, ledger, strings.NewReplacer("-89.10", "-98.10", "310.00", "-12.90").Replace(read(t, ledger)))
	reconcile()
}
