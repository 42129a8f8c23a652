package sweep

import (
	"os"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

func TestCombinations(t *testing.T) {
	enter(t)
	ran := mustSweep(t, "-set a=1 -cold -set b=x,y=z -launches 1 -launches 3 -gpu G -set -a=2 -gpu H ./app")
	equal(t, "runs", ran, ""+
		"-set a=1 -cold -set b=x,y=z -launches 1 -launches 3 -gpu G;"+
		"-set a=1 -cold -set b=x,y=z -launches 1 -launches 3 -gpu H;"+
		"-set a=2 -cold -set b=x,y=z -launches 1 -launches 3 -gpu G;"+
		"-set a=2 -cold -set b=x,y=z -launches 1 -launches 3 -gpu H;")
	s, err := Open("out")
	check(t, err)
	equal(t, "label", s.Points[2].Label(), "a=2 gpu=G")
}

func TestEachPointHasItsOwnFiles(t *testing.T) {
	enter(t)
	w := begin(t, "-simulator sim -simulator other -set a=1 -set a=2 -log sim.log ./app x")
	var progress strings.Builder
	check(t, w.Run(t.Context(), 4, NewProgress(&progress, w)))
	for link, want := range map[string]string{
		"1": "sim -set a=1\n", "2": "sim -set a=2\n", "3": "other -set a=1\n", "4": "other -set a=2\n",
	} {
		equal(t, link, read("out/"+link+"/sim.log"), want)
		equal(t, link, read("out/"+link+"/output.txt"), "[x]")
	}
	equal(t, "last lines", strings.Count(progress.String(), "[4/4]"), "1")
}

func TestRefusedCommandLines(t *testing.T) {
	enter(t)
	for line, want := range map[string]string{
		"-set a":                          "expected NAME=VALUE",
		"-set a=1 -set -a=1":              "given twice",
		"-number x":                       "invalid value",
		"-stats s.json":                   "each point its own",
		"-log ../log":                     "without a directory",
		"-log /dev/stdout":                "without a directory",
		"-log ..":                         "without a directory",
		"-log status":                     "another file of that name",
		"-log x -profile x":               "another file of that name",
		"-config nowhere":                 "configuration nowhere is not",
		"-simulator mine":                 "-simulator mine: ",
		"-simulator sim -simulator ./sim": "are the same point",
		"-input nowhere":                  "-input: ",
	} {
		_, err := plan(append(strings.Fields(line), "./app")...)
		expect.Result(t, line, "error: "+want, nil, err)
	}
	if _, err := os.Stat("out"); err == nil {
		t.Error("a refused sweep has made its directory")
	}
}

func TestRefusedDirectories(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"thesis.tex", "mine", "and is not empty"},
		{"sweep.json", `{"format": 2, "points": "elsewhere"}`, "has format 2"},
		{"sweep.json", `{"format": 1, "points": [{"folder": "../up"}]}`, "not inside the sweep"},
		{"sweep.json", `{}`, "does not describe a sweep"},
		{"sweep.json", `{"format": 1`, "unexpected end"},
	} {
		enter(t)
		write(t, "out/"+c.name, c.text)
		p, err := plan("./app")
		check(t, err)
		_, err = p.Begin()
		expect.Result(t, c.text, "error: "+c.want, nil, err)
		entries, _ := os.ReadDir("out")
		equal(t, "files", len(entries), "1")
		equal(t, c.name, read("out/"+c.name), c.text)
	}
}

func TestOneSweepAtATime(t *testing.T) {
	enter(t)
	_, err := begin(t, "./app").Begin()
	expect.Result(t, "a second sweep", "error: another sweep is running", nil, err)
}
