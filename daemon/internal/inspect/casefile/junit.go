package casefile

import (
	"encoding/xml"
	"strings"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Seconds float64       `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes results in the XML that CI servers read, with a suite for each file.
func WriteJUnit(path string, results []Result) error {
	var report struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for i, result := range results {
		if i == 0 || results[i-1].File != result.File {
			report.Suites = append(report.Suites, junitSuite{Name: result.File})
		}
		suite, c := &report.Suites[len(report.Suites)-1], junitCase{Name: result.Name, Class: result.File, Seconds: result.Duration.Seconds()}
		if len(result.Faults) > 0 {
			message, _, _ := strings.Cut(result.Faults[0], "\n")
			c.Failure, suite.Failures = &junitFailure{message, strings.Join(result.Faults, "\n")}, suite.Failures+1
		}
		suite.Tests, suite.Cases = suite.Tests+1, append(suite.Cases, c)
	}
	text, err := xml.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return replaceFile(path, xml.Header+string(text)+"\n")
}
