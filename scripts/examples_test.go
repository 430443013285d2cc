package scripts_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// outputs has, for each example, the files that it must write.
var outputs = map[string]map[string]string{
	"money": {"instalments.csv": `invoice,gross,part,due
A-1,100.00,1,33.34
A-1,100.00,2,33.33
A-1,100.00,3,33.33
A-2,0.11,1,0.11
A-3,-21.53,1,-10.77
A-3,-21.53,2,-10.76
`},
	"fuzzy": {"matched.csv": `payer,amount,customer,score
HARBOUR & FINCH LTD.,120.00,1,100
"Muller Optik, GmbH",75.50,2,100
Northwold Bakerys,18.20,3,91
J. Smith,5.00,,
`},
	"pivot": {
		"wide.csv": "shop,Jan,Feb\nQuay,10.30,7.25\nMill,,3.05\n",
		"long.csv": "shop,month,total\nQuay,Jan,10.30\nQuay,Feb,7.25\nMill,Feb,3.05\n",
	},
	"reconcile": {"compared.csv": `ref,left,right,difference,status
R1,0.30,0.30,0.00,matched
R2,50.00,49.99,0.01,matched
R3,19.99,91.99,-72.00,different
R4,8.00,,8.00,onlyLeft
R5,,2.50,-2.50,onlyRight
`},
}

func TestExamples(t *testing.T) {
	folder := t.TempDir()
	weft := filepath.Join(t.TempDir(), "weft.exe")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", weft, "../daemon/cmd/weft").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if err := os.CopyFS(folder, os.DirFS("examples")); err != nil {
		t.Fatal(err)
	}
	if examples, err := os.ReadDir(folder); err != nil || len(examples) != len(outputs) {
		t.Fatalf("every example needs its outputs listed: %v %v", examples, err)
	}
	for name, files := range outputs {
		t.Run(name, func(t *testing.T) {
			if output, err := exec.Command(weft, "run", filepath.Join(folder, name, "flow.toml")).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			for file, want := range files {
				if got, err := os.ReadFile(filepath.Join(folder, name, "out", file)); string(got) != want {
					t.Errorf("%s holds\n%s%v", file, got, err)
				}
			}
		})
	}
}
