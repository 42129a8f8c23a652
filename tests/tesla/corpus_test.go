package tesla

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/cli"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
)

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
	corrected("declarations", `^\+\t\.reg \.u32 \$(t<|h<|zero|sink)|^\+dfma|`+
		`^\+\.const \.u32 constantd|^\+ +0x00000000, 0x3ff00000|^\+(\};)?$`),
}

var instructionLine = regexp.MustCompile(`^\t(l0x\w+: |@|[a-z][\w.]*[ ;])`)

var sassComment = regexp.MustCompile(`^\t//   [0-9a-f]+: (.*)`)

// translation is one SASS instruction and its lines of PTXPlus.
type translation struct{ sass, code string }

// dissect sorts the lines of an annotated sm_1x output. It gives the prologue and the DFMA routine by name only.
func dissect(annotated string) (instructions []translation, helpers, rest []string) {
	part := "declarations"
	for _, line := range strings.Split(annotated, "\n") {
		sass := sassComment.FindStringSubmatch(line)
		switch {
		case sass != nil:
			part = "code"
			instructions = append(instructions, translation{sass: sass[1]})
		case strings.HasPrefix(line, "\t//"):
		case line == "", strings.HasPrefix(line, "\tl_exit:"), strings.HasPrefix(line, "}"):
			part = "declarations"
			rest = append(rest, line)
		case part == "code":
			instructions[len(instructions)-1].code += line
		case part == "dfma", strings.HasPrefix(line, "\tl_dfma"):
			part = "dfma"
			helpers = append(helpers, "+dfma")
		case instructionLine.MatchString(line):
			helpers = append(helpers, "+prologue")
		default:
			rest = append(rest, line)
		}
	}
	return instructions, helpers, rest
}

// differences describes each way in which a translation departs from the original's text.
func differences(t *testing.T, original string, list *instlist.InstList) []string {
	var theirCode, theirRest []string
	for _, line := range strings.Split(original, "\n") {
		if instructionLine.MatchString(line) {
			theirCode = append(theirCode, line)
		} else {
			theirRest = append(theirRest, line)
		}
	}
	ours, found, ourRest := dissect(must.Get(asm.PTXPlus(emit.Translate(list, emit.Options{Annotate: true}))))
	if len(ours) != len(theirCode) {
		t.Fatalf("the original has %d instructions for %d", len(theirCode), len(ours))
	}
	for i, in := range ours {
		if in.code != theirCode[i] {
			found = append(found, in.sass+" => "+theirCode[i]+" => "+in.code)
		}
	}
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
	unaffected := strings.Fields(files.Read(filepath.Join(corpus.Directory(t), "UNAFFECTED.txt")))
	counts := map[string]int{}
	corpus.EachCase(t, corpus.Tesla, func(t *testing.T, directory string) {
		m := asm.Translated(t, asm.Load(directory))
		ours, err := asm.PTXPlus(m)
		if err != nil {
			t.Fatal(err)
		}
		original, err := os.ReadFile(filepath.Join(directory, "original.ptxplus"))
		if err != nil {
			// Not every case has the original's output.
			return
		}
		if slices.Contains(unaffected, filepath.Base(directory)) {
			expect.Same(t, "original.ptxplus", string(original), ours)
		}
		for _, difference := range differences(t, string(original), m.List) {
			accounts := func(c correction) bool { return c.pattern.MatchString(difference) }
			if i := slices.IndexFunc(corrections, accounts); i >= 0 {
				counts[corrections[i].name]++
			} else {
				t.Errorf("no correction accounts for %q", difference)
			}
		}
	})
	t.Log(counts)
}

func TestCorrectionsAreDocumented(t *testing.T) {
	page := strings.ToLower(files.Read("../../docs/differences.md"))
	for _, c := range corrections {
		if !strings.Contains(page, "| "+strings.ToLower(c.name)+" |") {
			t.Errorf("docs/differences.md has no row for %s", c.name)
		}
	}
}

func TestCorpusListingsGiveTheSame(t *testing.T) {
	corpus.EachCase(t, corpus.Tesla, func(t *testing.T, directory string) {
		if _, err := os.Stat(filepath.Join(directory, "dump.txt")); err != nil {
			return
		}
		modules, err := asm.TranslateListing(files.Read(filepath.Join(directory, "dump.txt")), emit.Options{})
		if err != nil {
			t.Fatal(err)
		}
		want := asm.Load(directory).Converted(t)
		matches := func(m *emit.Module) bool {
			got, _ := asm.PTXPlus(m)
			return got == want
		}
		if !slices.ContainsFunc(modules, matches) {
			t.Error("no module of the whole listing converts as its three parts do")
		}
	})
}

func TestCorpusOtherArchitecturesAreNamed(t *testing.T) {
	corpus.EachCase(t, "*-sm[23]0-*", func(t *testing.T, directory string) {
		cli.Run(asm.Load(directory).Save(t), asm.FourPaths...).
			Failed(t, 1, "0 is not supported", instlist.SupportedArchs)
	})
}
