package tests

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
)

func corpusFolder(t testing.TB) string {
	folder := cmp.Or(os.Getenv("PTXPLUS_CORPUS"), "../../shared/corpus")
	if _, err := os.Stat(filepath.Join(folder, "UNAFFECTED.txt")); err != nil {
		t.Skip("skipped: needs the corpus of real dumps in the folder that PTXPLUS_CORPUS names")
	}
	return must(filepath.Abs(folder))
}

// eachCase runs a subtest for each case whose name matches.
func eachCase(t *testing.T, pattern string, test func(t *testing.T, folder string)) {
	for _, folder := range must(filepath.Glob(filepath.Join(corpusFolder(t), pattern))) {
		t.Run(filepath.Base(folder), func(t *testing.T) { test(t, folder) })
	}
}

const teslaCorpus = "*-sm1?-*"

// correction accounts for a difference from the original. Its name is that of
// a row in docs/differences.md.
type correction struct {
	name string
	// pattern matches "SASS => the original's line => our lines". Around the
	// instructions, where there is no SASS, it matches a line with "-" or "+" before it.
	pattern *regexp.Regexp
}

func corrected(name, pattern string) correction { return correction{name, regexp.MustCompile(pattern)} }

var corrections = []correction{
	corrected("range reduction", `^RRO.* => .*nop;.* => .*mov\.f32`),
	corrected("wide product", `^IM(AD|UL)32I?\.[US]16.* => .*\.lo\.[us]16.* => .*\.wide\.`),
	corrected("magnitude", `^I2I\.U32\.S32.*\|.* => .*abs\.u32.* => .*abs\.s32`),
	corrected("magnitude", `^(RCP|I2F|FSET|F2F).*\|.* => .*abs\..* => .*(0x7fffffff|abs\.s32)`),
	corrected("misprinted IMAD", `^IMAD\.\S+ \S+ \(C.* => .*@\$p.* => .*(madp\.wide|mul24)`),
	corrected("24-bit product", `^IMAD\.[US]24.* => .*mad24.* => .*mul24`),
	corrected("24-bit product", `^IMUL\w*\.S24.* => .*mul24\.lo\.u32.* => .*mul24\.lo\.s32`),
	corrected("flags of a product", `^IMAD\.U16\.C\d.* => .*madp?\.wide.* => .*mul\.wide`),
	corrected("saved flags", `^C2R.* => .*@\$p.* => [^@]*$`),
	corrected("carry in", `^IADD.*CARRY.* => .*(addp|add\.half).* => .*madp`),
	corrected("borrow", `^IADD\.C\d.*-.* => .*add\.u32.* => .*sub\.u32`),
	corrected("zero flag", `^I2I\.S32\.S32\.C\d.* => .*cvt\.s32.* => .*cvt\.u32`),
	corrected("rounding to a whole number", `^F2F.*\.IR.* => .* => .*cvt\.r.i`),
	corrected("float to integer", `^F2I.* => .*cvt.* => .*cvt\.r.i`),
	corrected("directed rounding", `^(I2F|F2F|DFMA).*\.(TRUNC|FLOOR|CEIL).* => .* => .*(set\.gt|callp l_dfma)`),
	corrected("saturation", `^\S+\.SAT.* => .* => .*min\.f32`),
	corrected("narrowing", `^I2I\.S16\.S32.* => .* => .*min\.s64`),
	corrected("complement", `^LOP\.OR.*~.* => .* => .*orn\.`),
	corrected("byte store", `^R2G\.U16\.U8.* => .*mov\.u8.* => .*mov\.u8`),
	corrected("address step", `^ADA.* => .*0x0000f.* => .*0xfffff`),
	corrected("textures", `^TEX.* => .*tex\..* => .*tex\.`),
	corrected("comparison result", `^FSET.* => .*\.f32\.f32.* => .*\.u32\.f32`),
	corrected("register pairs", `^(DSET|DMAX|\S+\.F64).* => .* => .*\{\$r`),
	corrected("rounding of DFMA", `^DFMA(\.S)? .* => .*fma\.rz.* => .*fma\.rn`),
	corrected("signed bytes", `^(\S+\.BEXT|GLD\.S8).* => .* => .*cvt\S+\.[us]8 `),
	corrected("nested loops", `^BRK.* => .*bra.* => .*bra`),
	corrected("unsigned minimum", `^IMIN .* => .*min\.s32.* => .*min\.u32`),
	corrected("votes", `^VOTE.* => .* => .*vote\.a\w+\.pred`),
	corrected("returns", `^RET.* => .*retp.* => .*bra l_return|^\+\tl_return: retp`),
	corrected("initialised globals", `^-\.global .*\];|^\+\.global .* = \{`),
	corrected("parameters", `^[-+]\t\.param .*(\.u64 |\[)|^\+\t\.param +\.s32 |^\+prologue`),
	corrected("declarations", `^\+\t\.reg \.u32 \$(t<|h<|zero|sink)|^\+dfma|^\+\.const \.u32 constantd|^\+ +0x00000000, 0x3ff00000|^\+(\};)?$`),
}

var instructionLine = regexp.MustCompile(`^\t(l0x\w+: |@|[a-z][\w.]*[ ;])`)

// differences describes each way in which a translation departs from the original's text.
func differences(t *testing.T, original string, m *emit.Module) (found []string) {
	var theirCode, theirRest, ourRest []string
	for _, line := range strings.Split(original, "\n") {
		if instructionLine.MatchString(line) {
			theirCode = append(theirCode, line)
		} else {
			theirRest = append(theirRest, line)
		}
	}
	var order []*instlist.Inst
	ourCode := map[*instlist.Inst]string{}
	for _, listing := range m.Listings() {
		for i, line := range strings.Split(string(listing.Text), "\n")[:len(listing.Origins)] {
			switch origin := listing.Origins[i]; {
			case origin.Inst != nil:
				if ourCode[origin.Inst] += line; origin.Lead {
					order = append(order, origin.Inst)
				}
			case origin.Helper == "prologue" || origin.Helper == "dfma":
				found = append(found, "+"+origin.Helper)
			default:
				ourRest = append(ourRest, line)
			}
		}
	}
	if len(order) != len(theirCode) {
		t.Fatalf("the original has %d instructions for %d", len(theirCode), len(order))
	}
	for i, in := range order {
		if ourCode[in] != theirCode[i] {
			found = append(found, in.Text(m.List.SASS)+" => "+theirCode[i]+" => "+ourCode[in])
		}
	}
	ourRest = append(ourRest, "")
	for _, op := range difflib.NewMatcherWithJunk(theirRest, ourRest, false, nil).GetOpCodes() {
		for i := op.I1; op.Tag != 'e' && i < op.I2; i++ {
			found = append(found, "-"+theirRest[i])
		}
		for j := op.J1; op.Tag != 'e' && j < op.J2; j++ {
			found = append(found, "+"+ourRest[j])
		}
	}
	return found
}

func TestCorpusDiffersOnlyByCorrections(t *testing.T) {
	unaffected := strings.Fields(read(filepath.Join(corpusFolder(t), "UNAFFECTED.txt")))
	counts := map[string]int{}
	eachCase(t, teslaCorpus, func(t *testing.T, folder string) {
		m := translated(t, load(folder))
		ours, err := ptxplus(m)
		if err != nil {
			t.Fatal(err)
		}
		original, err := os.ReadFile(filepath.Join(folder, "original.ptxplus"))
		if err != nil {
			return
		}
		if slices.Contains(unaffected, filepath.Base(folder)) {
			same(t, "original.ptxplus", string(original), ours)
		}
		for _, difference := range differences(t, string(original), m) {
			if i := slices.IndexFunc(corrections, func(c correction) bool { return c.pattern.MatchString(difference) }); i >= 0 {
				counts[corrections[i].name]++
			} else {
				t.Errorf("no correction accounts for %q", difference)
			}
		}
	})
	t.Log(counts)
}

func TestCorrectionsAreDocumented(t *testing.T) {
	page := strings.ToLower(read("../docs/differences.md"))
	for _, c := range corrections {
		if !strings.Contains(page, "| "+strings.ToLower(c.name)+" |") {
			t.Errorf("docs/differences.md has no row for %s", c.name)
		}
	}
}

func TestCorpusListingsGiveTheSame(t *testing.T) {
	eachCase(t, teslaCorpus, func(t *testing.T, folder string) {
		if _, err := os.Stat(filepath.Join(folder, "dump.txt")); err != nil {
			return
		}
		modules, err := translateListing(read(filepath.Join(folder, "dump.txt")), emit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		want := load(folder).converted(t)
		if !slices.ContainsFunc(modules, func(m *emit.Module) bool { got, _ := ptxplus(m); return got == want }) {
			t.Error("no module of the whole listing converts as its three parts do")
		}
	})
}

func TestCorpusOtherArchitecturesAreNamed(t *testing.T) {
	eachCase(t, "*-sm[23]0-*", func(t *testing.T, folder string) {
		cli(load(folder).save(t), fourPaths...).failed(t, 1, "0 is not supported", instlist.SupportedArchs)
	})
}

func TestCorpusLoads(t *testing.T) {
	needSimulator(t)
	eachCase(t, teslaCorpus, func(t *testing.T, folder string) {
		t.Parallel()
		requireLoads(t, translated(t, load(folder)))
	})
}
