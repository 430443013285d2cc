package loadfile

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/weft/weft/sdk"
	"github.com/weft/weft/sdk/sdktest"
)

func TestXMLRecords(t *testing.T) {
	const inGroups = `<r><n>2</n><g id="1"><o><a>1</a></o></g><g><o><a>2</a></o></g></r>`
	for _, c := range []saved{
		{text: `<r><o id="1"><t>2.50</t></o><o id="2"><t>4</t><n>a &amp; b</n></o></r>`, want: `id:int, t:decimal, n:text | 1, 2.50, null | 2, 4, "a & b"`},
		{text: `<r><o/><o a="007" d="25.03.2026" e="$1,200.50" f="NA"/></r>`, settings: `"nulls": ["NA"]`, want: `a:text, d:date, e:decimal, f:null | null, null, null, null | "007", "2026-03-25", 1200.50, null`},
		{text: `<r><a>1</a><a>2</a></r>`, want: `a:int | 1 | 2`},
		{text: `<r><o a="Total" b="1"/><o a="a" b="b"/><o a="Total" b="1"/></r>`, want: `a:text, b:text | "Total", "1" | "a", "b" | "Total", "1"`},
		{text: inGroups, settings: `"records": "r.g.o"`, want: `a:int | 1 | 2`},
		{text: inGroups, settings: `"records": "/r/g/o"`, want: `a:int | 1 | 2`},
		{text: `<r><n>0</n><os/></r>`, settings: `"records": "r.os.o", "types": {"a": "int"}`},
		{text: `<r><o id="1"><id>2</id><Amt Ccy="EUR">1.50</Amt></o></r>`, want: `@id:int, id:int, Amt:decimal, Amt.Ccy:text | 1, 2, 1.50, "EUR"`},
		{text: `<r><o><n>0</n><b/></o><o><b><c>1</c></b></o></r>`, want: `n:int, b.c:int | 0, null | null, 1`},
		{text: `<r><o><i>1</i></o><o><i>2</i><i k="x">3</i></o></r>`, want: `i:json | ["1"] | ["2",{"k":"x","#text":"3"}]`},
		{text: `<orders><order id="1"><l n="1"/><l n="2"/></order></orders>`, want: `id:int, l:json | 1, [{"n":"1"},{"n":"2"}]`},
		{text: `<r><o><a>see <i>this</i></a><b><i>x</i>: <p>y<q> z</q></p></b><c>5<u>kg</u></c></o></r>`, want: `a:text, b:text, c:int, c.u:text | "see this", "x: y z", 5, "kg"`},
		{text: "<r><o><a><![CDATA[\"<x>\t,\\\"\ny]]></a></o></r>", want: `a:text | "\"<x>\t,\\\"\ny"`},
		{text: `<x:r xmlns:x="u" xmlns:i="http://www.w3.org/2001/XMLSchema-instance"><x:o><x:a i:nil="true"/><x:b>1</x:b></x:o></x:r>`, settings: `"records": "r.x:o"`, want: `a:null, b:int | null, 1`},
		{text: "<?xml version='1.0' encoding='ISO-8859-1'?><r><a>\xe4</a></r>", want: `a:text | "ä"`},
		{text: "\uFEFF<?xml version='1.0' encoding='ISO-8859-1'?><r><a>ä</a></r>", want: `a:text | "ä"`},
		{text: "<?xml version='1.0' encoding='ISO-8859-1'?><r><a>\xa3</a></r>", settings: `"encoding": "cp1250"`, want: `a:text | "Ł"`},

		{text: "<r>\n<a>\xe4</a></r>", want: "fails: line 2: the text is not UTF-8; set encoding"},
		{text: `<r><a>1,500</a><a>2,250</a></r>`, want: "fails: two readings"},
		{text: "<r>\n<o><a>1</a></o>\n<o>\n<a>x</a></o></r>", settings: `"types": {"a": "int"}`, want: `fails: line 3: "x" in column "a"`},
		{text: `<r><a>1</a></r>`, settings: `"types": {"z": "int"}`, want: `fails: no column "z"; the columns are "a"`},
		{text: inGroups, want: `fails: the root holds both <n> and <g>; say which are the records, as in records = "r.g"`},
		{text: inGroups, settings: `"records": "r.g.p"`, want: `fails: no element "p" in r.g`},
		{text: `<r><os><o a="1"/><o a="2"/></os></r>`, want: `fails: set records = "r.os.o"`},
		{text: `<r><os><o a="1"/></os></r>`, want: `fails: set records = "r.os.o"`},
		{text: `<r><body><n>2</n><os><o a="1"/><o a="2"/></os></body></r>`, want: `fails: set records = "r.body.os.o"`},
		{text: `<!DOCTYPE r [<!ENTITY e SYSTEM "t.xml">]><r><a>&e;</a></r>`, want: "fails: invalid character entity &e;"},
		{text: `<r><a>1</a>`, want: "fails: not well-formed"},
		{text: `<r><a>1</a></r>error`, want: "fails: outside the root"},
		{text: `<html><p>Sign in</p></html>`, want: "fails: an HTML page"},
		{text: `<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"/>`, want: "fails: save it as .xlsx"},
		{text: " ", want: "fails: no XML element"},
		{text: strings.Repeat("<a>", 600), want: "fails: nested deeper"},
		{text: "<r><o><" + strings.Repeat("a", 1001) + "/></o></r>", want: "fails: over the limit of 1000 bytes"},
	} {
		c.check(t, "t.xml")
	}
}

func TestAnElementThatRepeatsInOneFileIsAListInAll(t *testing.T) {
	dir := folder(t, map[string]string{"0.xml": "<r/>", "1.xml": "<r><o><i>1</i></o></r>", "2.xml": "<r><o><i>2</i><i>3</i></o></r>", "3.xml": "<r><o><i>x</i></o></r>"})
	saved{settings: `"fileColumn": "f"`, want: `i:json, f:text | ["1"], "1.xml" | ["2","3"], "2.xml" | ["x"], "3.xml"`}.checkIn(t, dir, "*.xml")
}

// loadOrRefuse returns false for a file that is refused, and fails the test on any other error.
func loadOrRefuse(t *testing.T, name, content, settings string) (sdktest.Result, bool) {
	t.Helper()
	c := sdktest.Case{Settings: settings, Info: sdk.Info{Dir: folder(t, map[string]string{name: content})}}
	result, err := sdktest.Run(t.Context(), Type(), c)
	if failure, ok := errors.AsType[*sdk.Failure](err); err != nil && (!ok || (failure.Code != "badInput" && failure.Code != "fileNotFound")) {
		t.Fatal(err)
	}
	return result, err == nil
}

func FuzzXML(f *testing.F) {
	f.Add(`<r><o id="1"><t>2.50</t><l><i>1</i><i k="2"/></l></o><o><t>a <b>c</b></t><l/></o></r>`)
	f.Add("<?xml version='1.0' encoding='cp850'?><r><o>\x94<![CDATA[\"\t]]></o><o>&#10;1,5</o></r>")
	f.Fuzz(func(t *testing.T, text string) {
		result, loaded := loadOrRefuse(t, "t.xml", text, `{"path": "t.xml", "records": "r.o"}`)
		var document struct {
			Records []struct{} `xml:"o"`
		}
		isOneDocument := strings.Count(text, "<r") == 1 && !strings.Contains(text, ":r")
		if loaded && isOneDocument && xml.Unmarshal([]byte(text), &document) == nil && strings.HasPrefix(text, "<r>") && result.Out().Len() != len(document.Records) {
			t.Fatalf("got %d rows, want %d", result.Out().Len(), len(document.Records))
		}

		var escaped strings.Builder
		if err := xml.EscapeText(&escaped, []byte(text)); err != nil || strings.Contains(escaped.String(), "\uFFFD") {
			return
		}
		result, loaded = loadOrRefuse(t, "t.xml", fmt.Sprintf("<r><a>%s</a></r>", &escaped), `{"path": "t.xml", "types": {"a": "text"}}`)
		if want := strings.TrimSpace(text); want != "" && (!loaded || result.Out().Column(0).Text(0) != want) {
			t.Fatalf("a cell did not come back as %q", want)
		}
	})
}
