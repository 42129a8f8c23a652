package compare

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
)

// file is a finished run's figures. The fields of more replace the others.
func file(more string, kernels ...string) string {
	return fmt.Sprintf(`{"mode": "sass", "finished": true, "kernels": [%s]%s}`, strings.Join(kernels, ","), more)
}

func kernel(name string, cycles int, more string) string {
	return fmt.Sprintf(`{"name": %q, "launches": 1, "cycles": %d%s}`, name, cycles, more)
}

// compared names the files a, b and so on.
func compared(t *testing.T, texts ...string) (*Comparison, error) {
	t.Chdir(t.TempDir())
	var paths []string
	for i, text := range texts {
		paths = append(paths, string(rune('a'+i)))
		check(t, os.WriteFile(paths[i], []byte(text), 0o666))
	}
	runs, err := Read(paths)
	if err != nil {
		return nil, err
	}
	return New(runs)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// textOf has single spaces between columns.
func textOf(t *testing.T, c *Comparison, mostMoves int) string {
	var text, plain strings.Builder
	check(t, c.WriteText(&text, mostMoves))
	for line := range strings.Lines(text.String()) {
		plain.WriteString(strings.Join(strings.Fields(line), " ") + "\n")
	}
	return plain.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestSpeedUps(t *testing.T) {
	f, g := kernel("f", 300, ""), kernel("g", 100, "")
	standIn := func(cycles int) string { return kernel("s", cycles, `, "stand_in": true`) }
	clocks := func(text string) string {
		return `, "processes": [{"options": {"gpgpu_clock_domains": "` + text + `"}}]`
	}
	launch := func(number, blocks int) string {
		return fmt.Sprintf(`, "launches": [{"kernel": "f", "launch": %d, "grid": [%d, 1, 1]}]`, number, blocks)
	}
	for _, c := range []struct{ name, before, after, total, f, note string }{
		{"sum", file("", f, g), file("", g, kernel("f", 100, "")), "2.000", "3.000", ""},
		{"processes", file("", f, f), file("", f, kernel("f", 100, "")), "1.500", "1.500", ""},
		{"time", file(clocks("1000:1"), kernel("f", 300, `, "microseconds": 0.3`)),
			file(clocks("2000:1"), kernel("f", 400, `, "microseconds": 0.2`)), "1.500", "1.500", "400 0.20 1.500"},
		{"time in one", file("", f), file("", kernel("f", 400, `, "microseconds": 0.2`)), "0.750", "0.750", ""},
		{"clocks", file(clocks("1000:1"), f), file(clocks("2000:1"), f), "1.000!", "1.000!", "of 2000 MHz"},
		{"memory clocks", file(clocks("1000:1"), f), file(clocks("1000.0:2"), f), "1.000", "1.000", ""},
		{"missing kernel", file("", f, g), file("", f), "-", "1.000", "run 2: g: this run did not time it"},
		{"extra kernel", file("", f), file("", f, g), "-", "1.000", "g: the baseline did not time it"},
		{"launch counts", file("", f), file("", f, f), "-", "-", "launches are 2, and the baseline's 1"},
		{"other launches", file(launch(1, 4), f), file(launch(2, 4), f), "1.000!", "1.000!", "other numbers"},
		{"other grids", file(launch(1, 4), f), file(launch(1, 8), f), "1.000!", "1.000!", "grids or blocks"},
		{"functional", file("", f), file(`, "functional": true`, f), "-", "-", "run 2: it is a functional run"},
		{"failed", file("", f), file(`, "exit_status": 1`, f), "-", "-", "run 2: its command ended with status 1"},
		{"killed", file("", f), file(`, "finished": false`, f), "-", "-", "run 2: it failed, was killed"},
		{"nothing timed", file("", f), file(""), "-", "-", "timed no launch"},
		{"no cycles", file("", f), file("", kernel("f", 0, "")), "-", "-", "f: it has no cycles"},
		{"cut short", file("", f, g), file(`, "finished": false, "cut_short": true`,
			f, kernel("g", 5, `, "cut_short": true`)), "-", "1.000", "g: it was cut short"},
		{"baseline cut short", file(`, "cut_short": true`, f), file("", f), "-", "1.000", "baseline was cut short"},
		{"distorted", file("", f, g), file("", f, kernel("g", 100, `, "timing_distorted": true`)),
			"1.000!", "1.000", "run 2: g: its timing is not representative"},
		{"distorted baseline", file("", kernel("f", 600, `, "timing_distorted": true`)), file("", f),
			"2.000!", "2.000!", "in the baseline is not representative"},
		{"modes", file("", f), file(`, "mode": "ptx"`, f), "1.000!", "1.000!", "it ran PTX, and the baseline SASS"},
		{"cold", file("", f), file(`, "cold": true`, f), "1.000!", "1.000!", "and the baseline had -cold"},
		{"both cold", file(`, "cold": true`, f), file(`, "cold": true`, f), "1.000", "1.000", ""},
		{"timed stand-in", file("", f, standIn(100)), file("", f, standIn(100)),
			"1.000!", "1.000", "s: it is a stand-in"},
		{"untimed stand-in", file("", f, standIn(0)), file("", f, standIn(0)), "1.000", "1.000", "total leaves out"},
		{"rejected", file("", f), file(`, "processes": [{"rejected_launches": [{"launches": 1}]}]`, f),
			"1.000!", "1.000!", "were rejected"},
		{"notice", file("", f), file(`, "notices": ["-x has no effect"]`, f), "1.000", "1.000", "2: -x has no effect"},
		{"gpu", file("", f), file(`, "processes": [{"gpu": "A100"}]`, f), "1.000", "1.000", "b (A100)"},
		// 400/(150+100) is 1.6, and 400/(60+100) is 2.5.
		{"estimate", file("", f, g), file("", g, kernel("f", 100, `, "estimated": true, "cycles_interval": [60, 150]`)),
			"~2.000", "~3.000", "2 2 ~200 ~2.000 1.600-2.500 b"},
		// The times are 27 to 36, and 8 to 12.
		{"estimates in time",
			file("", kernel("f", 300, `, "microseconds": 30, "estimated": true, "cycles_interval": [270, 360]`)),
			file("", kernel("f", 200, `, "microseconds": 10, "estimated": true, "cycles_interval": [160, 240]`)),
			"~3.000", "~3.000", "~3.000 2.250-4.500 b"},
		{"estimate without bounds", file("", f), file("", kernel("f", 100, `, "estimated": true`)),
			"~3.000", "~3.000", "~3.000 b"},
	} {
		t.Run(c.name, func(t *testing.T) {
			comparison, err := compared(t, c.before, c.after)
			check(t, err)
			second := comparison.results[1]
			expect.Result(t, "total", c.total, second.total.speedUp, nil)
			expect.Result(t, "f", c.f, second.kernels["f"].speedUp, nil)
			expect.Result(t, "any", fmt.Sprint(c.f != "-"), comparison.HasSpeedUp(), nil)
			contains(t, textOf(t, comparison, 3), c.note)
			csvOf(t, comparison)
			svgOf(t, comparison)
		})
	}
}

func TestRefusals(t *testing.T) {
	good := file("", kernel("f", 1, ""))
	for want, texts := range map[string][]string{
		"only one run": {good},
		"a cannot be the baseline: it is a functional": {file(`, "functional": true`), good},
		"b: is not a -stats file: it has no mode":      {good, "{}"},
		"b: is not a -stats file: unexpected end":      {good, good[:20]},
	} {
		_, err := compared(t, texts...)
		expect.Result(t, want, "error: "+want, nil, err)
	}
	_, err := Read([]string{"."})
	expect.Result(t, "a directory", "error: is not a sweep's directory", nil, err)
}

func TestMoves(t *testing.T) {
	// g has no speed-up, so its misses must not count.
	c, err := compared(t,
		file("", kernel("g", 1, `, "l1_misses": 999`), kernel("f", 1, `, "l1_misses": 1000, "l2_misses": 40,
			"dram_reads": 7, "stalls": {"memory": 1000, "fetch": 1, "unit": 50}`)),
		file("", kernel("f", 1, `, "l1_misses": 1100, "l2_misses": 10, "counters": {"mine": 2.5},
			"dram_reads": 7, "stalls": {"memory": 900, "fetch": 9, "unit": 75}`)))
	check(t, err)
	contains(t, textOf(t, c, 2), `moved most
2 0 2.5 new counter_mine
2 40 10 -75.0% l2_misses
2 1000 900 -10.0% stall_memory
2 50 75 +50.0% stall_unit

`)
}

func TestNamesakesAreToldApart(t *testing.T) {
	expect.Result(t, "titles", "map[_Z1fd:f(double) _Z1fi:f(int) _Z1fi$1:f(int)$1 _Z1gv:g]",
		titlesOf([]string{"_Z1fi", "_Z1fd", "_Z1fi$1", "_Z1gv"}), nil)
}

// The directory must never be changed: it stands for those that users have kept.
func TestStoredFormat1(t *testing.T) {
	runs, err := Read([]string{"testdata/format1"})
	check(t, err)
	c, err := New(runs)
	check(t, err)
	// 6871 + 5879 is 12750, and 6987 + 5995 is 12982.
	contains(t, textOf(t, c, 1), `run launches cycles speed-up of
1 2 12750 1.000 gpgpu_l1_latency=32
2 - - - gpgpu_l1_latency=1e6
3 2 12982 0.982 gpgpu_l1_latency=90
4 - - - gpgpu_l1_latency=200
`, "run 2: it failed with status 1", "run 4: it has not run to its end")
	expect.Result(t, "axis", "1e6", csvOf(t, c)[3]["axis_gpgpu_l1_latency"], nil)
	texts, _ := svgOf(t, c)
	contains(t, texts, "\ngpgpu_l1_latency\n", "\n90\n", "\nnot compared\n", "\ntranspose<1>\n")
}
