package gpgpusim

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// surveyOf reads a simulator that has one header and one other source.
func surveyOf(t *testing.T, header, source string) *Survey {
	root := t.TempDir()
	for name, text := range map[string]string{"src/model.h": header, "libcuda/model.cc": source, "library": ""} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	simulator := Simulator{Root: root, Library: filepath.Join(root, "library")}
	sources, err := simulator.sources()
	if err != nil {
		t.Fatal(err)
	}
	survey, err := simulator.readSurvey(sources)
	if err != nil {
		t.Fatal(err)
	}
	return survey
}

func TestASurveyTellsWhatWasEdited(t *testing.T) {
	const watched = "Scoreboard::islongop"
	const source = "int other() { return 1; }\nbool Scoreboard::islongop(int a) { if (a) { return true; } }\n"
	before := surveyOf(t, "int a;", source)

	respaced := surveyOf(t, "int a;", strings.ReplaceAll(source, "{ ", "{ // }\r\n\t"))
	if !maps.Equal(before.Code, respaced.Code) {
		t.Error("comments and spacing count as an edit")
	}
	elsewhere := surveyOf(t, "int a;", strings.Replace(source, "1", "2", 1))
	if elsewhere.Code[watched] != before.Code[watched] || elsewhere.Code[AllSources] == before.Code[AllSources] ||
		elsewhere.Headers != before.Headers {
		t.Error("an edit of another function is misplaced")
	}
	if surveyOf(t, "int a;", strings.Replace(source, "true", "false", 1)).Code[watched] == before.Code[watched] {
		t.Error("an edit of the function is missed")
	}
	if surveyOf(t, "long a;", source).Headers == before.Headers {
		t.Error("an edit of a header is missed")
	}
}

func TestOnlyTheUsersCountersAreRead(t *testing.T) {
	if name, value, _ := OwnCounter([]byte("  my_prefetches[2] = 12.5%\n")); name != "my_prefetches[2]" ||
		value != 12.5 {
		t.Errorf("%s is %v", name, value)
	}
	for _, line := range []string{"gpu_sim_cycle = 7\n", "core 3 is idle = 1\n", "mine = many\n"} {
		if _, _, found := OwnCounter([]byte(line)); found {
			t.Errorf("%q counts", line)
		}
	}
}

func TestTheManualListsEachReplacement(t *testing.T) {
	page, err := os.ReadFile("../../../docs/changing.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, replacement := range Replacements {
		for _, name := range replacement.Names {
			if !strings.Contains(string(page), "`"+name+"`") {
				t.Errorf("docs/changing.md lacks %s", name)
			}
		}
	}
}
