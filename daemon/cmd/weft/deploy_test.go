package main

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
)

// TestTheStepsForAServiceEndInALinkThatSignsIn follows the blocks of install.md that would change the machine. It runs
// only weft's own commands, those that the unit and the image start among them, with a temporary folder for the service's.
func TestTheStepsForAServiceEndInALinkThatSignsIn(t *testing.T) {
	find := func(pattern, file string) string {
		return regexp.MustCompile(pattern).FindStringSubmatch(read(t, repository+"/deploy/"+file))[1]
	}
	standIns := map[string]string{
		`^runuser -u weft -- (.*)`:       "$1",
		`^systemctl enable --now weft$`:  find(`(?m)^ExecStart=(.*)`, "weft.service") + " &",
		`^docker run --rm .* weft (.*)$`: "weft $1",
		`^docker run -d .* weft$`:        "weft " + find(`(?m)^CMD \["(.*)"\]`, "Dockerfile") + " &",
		`^docker exec weft (.*)`:         "$1",
	}
	followed := 0
	for _, block := range fence.FindAllStringSubmatch(read(t, repository+"/docs/install.md"), -1) {
		if block[1] != "sh untested" {
			continue
		}
		followed++
		r, output := &reader{t: t, folder: t.TempDir()}, ""
		local := strings.NewReplacer("/usr/local/bin/weft", "weft", "/var/lib/weft", "home")
		for line := range strings.SplitSeq(block[2], "\n") {
			for pattern, standIn := range standIns {
				step := regexp.MustCompile(pattern)
				if command := local.Replace(step.ReplaceAllString(line, standIn)); !step.MatchString(line) {
					continue
				} else if strings.HasSuffix(command, " &") {
					r.serve(command)
				} else {
					output = r.run(command)
				}
			}
		}
		code, isLink := strings.CutPrefix(strings.TrimSpace(output), "http://"+r.address+"/#signin=")
		if !isLink || r.address == "" {
			t.Fatalf("these steps start no daemon, or end in %q:\n%s", output, block[2])
		}
		reply := must(http.Post("http://"+r.address+"/api/v1/signin", "application/json", strings.NewReader(`{"code": "`+code+`"}`)))
		reply.Body.Close()
		if reply.StatusCode != http.StatusOK {
			t.Errorf("the link is answered with %s:\n%s", reply.Status, block[2])
		}
	}
	if followed != 2 {
		t.Errorf("%d blocks were followed, not those for systemd and Docker", followed)
	}
}
