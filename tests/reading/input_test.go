package reading

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/emit"
	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/tests/internal/asm"
	"cuobjdump_to_ptxplus/tests/internal/corpus"
	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/handwritten"
	"cuobjdump_to_ptxplus/tests/internal/listings"
)

var savedAs = map[string]func(string) string{
	"CRLF":             asm.Replacing("\n", "\r\n"),
	"spaces for tabs":  asm.Replacing("\t", "    "),
	"single spaces":    asm.Replacing(`[ \t]+`, " "),
	"trimmed ends":     asm.Replacing(`(?m)[ \t]+$`, ""),
	"trimmed starts":   asm.Replacing(`(?m)^[ \t]+`, ""),
	"trailing spaces":  asm.Replacing("\n", "  \n"),
	"no last newline":  strings.TrimSpace,
	"more blank lines": asm.Replacing("\n", "\n\n"),
	"no blank lines":   asm.Replacing(`\n\s*\n`, "\n"),
	"byte order mark":  asm.Replacing(`^`, "\ufeff"),
	"non-ASCII comments": asm.Replacing(`(?m)^\s*\.target sm_1\d\b.*$`,
		"$0 // größer\n\t.file 1 \"/home/Zoë/日本語 \xff.cu\""),
}

func teslaSamples() []asm.Texts {
	return []asm.Texts{handwritten.Example(), handwritten.Sample(), handwritten.TextureModule.Texts()}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	samples := []string{listings.Sample("sm_52"), listings.Sample("sm_75"), listings.Sample("sm_120")}
	for name, change := range savedAs {
		t.Run(name, func(t *testing.T) {
			for _, x := range teslaSamples() {
				expect.Same(t, "clean", x.Converted(t), x.Mapped(change).Converted(t))
			}
			for _, listing := range samples {
				want, _ := asm.ConvertedListing(t, listing, emit.Options{})
				got, _ := asm.ConvertedListing(t, change(listing), emit.Options{})
				expect.Same(t, "clean", want, got)
			}
		})
	}
}

func TestCorpusAsPeopleSaveIt(t *testing.T) {
	corpus.EachCase(t, "[ab]*-sm1?-cuda42", func(t *testing.T, directory string) {
		x := asm.Load(directory)
		for name, change := range savedAs {
			expect.Same(t, name, x.Converted(t), x.Mapped(change).Converted(t))
		}
	})
}

// `cat k.*` puts the PTX between the other two texts.
func TestTextsJoinedInAnyOrder(t *testing.T) {
	x := handwritten.TextureModule.Texts()
	for order, listing := range map[string]string{
		"PTX first":  x.PTX + x.ELF + x.SASS,
		"PTX second": x.ELF + x.PTX + x.SASS,
		"PTX last":   x.ELF + x.SASS + x.PTX,
	} {
		got, _ := asm.ConvertedListing(t, listing, emit.Options{})
		expect.Same(t, order, x.Converted(t), got)
	}
}

// CUDA 5 to 6.5 add a line, drop spaces, and print the encoding last with its words swapped.
func TestLaterTeslaLayout(t *testing.T) {
	_, x := handwritten.TeslaCases()
	later := x
	for _, change := range []func(string) string{
		asm.Replacing(`/\*0x(\w{8})(\w{8})\*/\s+(.*;)`, "$3 /* 0x$2$1 */"),
		asm.Replacing(`/\*0x(\w{8}) +\*/\s+(.*;)`, "$2 /* 0x$1 */"),
		asm.Replacing(`(o|c|global14|local|\]) \[`, "$1["),
		asm.Replacing(`Function : .*`, "$0\n\t.headerflags    @\"EF_CUDA_SM13 EF_CUDA_PTX_SM(EF_CUDA_SM13)\""),
	} {
		later.SASS = change(later.SASS)
	}
	expect.Contains(t, later.SASS, "o[0x7f], R6, R8; /* 0x0000078000000001 */")
	expect.Same(t, "CUDA 4", x.Converted(t), later.Converted(t))
}

// requireCutsHarmless cuts each text after every step bytes and at every line end.
func requireCutsHarmless(t *testing.T, whole asm.Texts, step int) {
	want := whole.Converted(t)
	for i, name := range asm.InputNames {
		cut := whole
		part := [...]*string{&cut.PTX, &cut.SASS, &cut.ELF}[i]
		for text, end := *part, 0; end < len(text); end++ {
			if end%step != 0 && text[end-1] != '\n' {
				continue
			}
			*part = text[:end]
			if got, err := cut.Convert(); err == nil && got != want {
				t.Fatalf("%s converts differently when it ends with %q", name, text[max(0, end-60):end])
			} else if err != nil && !strings.Contains(err.Error(), name) {
				t.Fatalf("%s, cut after %q, is not named by: %v", name, text[max(0, end-60):end], err)
			}
		}
	}
}

func TestLostParameter(t *testing.T) {
	const counted = "Attribute:\tEIATTR_SMEM_PARAM_OFFSETS\nFormat:\tEIFMT_SVAL\nValue:\t0x0 0x8\n"
	module := handwritten.DataModule
	module.Kernels = []asm.Kernel{{
		Name: "k", Params: "\n.param .u64 a,\n.param .u32 b", Info: counted,
		Code: "MVC R0, c [0x1] [0x4]; GST.U32 global14 [R0], R0", Bank1: "1 2 3 4 5",
	}}
	x := module.Texts()
	x.Converted(t)
	x.PTX = strings.Replace(x.PTX, ".param .u64 a,\n", "", 1)
	_, err := x.Convert()
	expect.Contains(t, fmt.Sprint(err), "kernel k has 2 parameters in in.elf")
}

func TestCorpusLostLines(t *testing.T) {
	for _, pattern := range []string{"vectorAdd*", "kmeans_cuda*", "simpleTexture*"} {
		corpus.EachCase(t, pattern, func(t *testing.T, directory string) {
			x := asm.Load(directory)
			want, lines := x.Converted(t), strings.SplitAfter(x.ELF, "\n")
			for i, line := range lines {
				x.ELF = strings.Join(slices.Concat(lines[:i], lines[i+1:]), "")
				if got, err := x.Convert(); err == nil && got != want {
					t.Errorf("the loss of line %d goes unnoticed: %s", i+1, line)
				}
			}
		})
	}
}

func TestCutInputs(t *testing.T) {
	for _, x := range teslaSamples() {
		requireCutsHarmless(t, x, 1)
	}
}

func TestCorpusCutInputs(t *testing.T) {
	for _, pattern := range []string{"vectorAdd*", "simpleTexture*", "mri-q*", "empty*", "hello*", "spmv*"} {
		corpus.EachCase(t, pattern, func(t *testing.T, directory string) {
			requireCutsHarmless(t, asm.Load(directory), 211)
		})
	}
}

func TestCutListing(t *testing.T) {
	listing := listings.Sample("sm_75")
	want, _ := asm.ConvertedListing(t, listing, emit.Options{})
	for end := 100; end < len(listing); end += 37 {
		// A cut between two functions looks like the work of -fun, which the command reports.
		modules, err := asm.TranslateListing(listing[:end], emit.Options{})
		if err == nil && modules[len(modules)-1].List.Omitted == nil {
			got, _ := asm.PTXPlus(modules...)
			expect.Same(t, fmt.Sprint("cut at ", end), want, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	edited := func(x asm.Texts, from, to string) asm.Texts {
		return x.Mapped(func(text string) string { return strings.Replace(text, from, to, 1) })
	}
	x := handwritten.Example()
	longName := asm.Kernel{Name: strings.Repeat("n", instlist.MaxNameLength+1), Code: "NOP"}
	fiftyUnknown := strings.Repeat("FROB R0;", 50)
	// Each key is a part of the message.
	for want, input := range map[string]asm.Texts{
		"in.sass:4:39: cannot translate FROB R, R: unknown opcode": asm.OneKernel("NOP; FROB R0, R1"),
		"the accepted ones are MOV[.U16/U32][.SFU]":                asm.OneKernel("MOV.WIDE R0, R1"),
		"the accepted ones are (register, address register)":       asm.OneKernel("A2R R0, R1"),
		"unknown opcode (and 49 more like it)":                     asm.OneKernel(fiftyUnknown + "NOP"),

		"unexpected `,`":             asm.OneKernel("IADD R0, [, R1"),
		"no such register":           asm.OneKernel("MOV R128, R0"),
		"past the limit of 254":      asm.OneKernel("MOV R99999999999999999999, R0"),
		"no texture in slot 9":       asm.OneKernel("TEX32 R0, 0x9, 0x9, 0x0"),
		"does not fit in 32 bits":    asm.OneKernel("BRA 0x100000008; NOP"),
		"no instruction at 0x4":      asm.OneKernel("BRA 0x4; NOP"),
		"no PBK is open":             asm.OneKernel("BRK; NOP"),
		"in.sass:12003:":             asm.OneKernel(strings.Repeat("NOP;", 12000) + "FROB"),
		"sm_35 is not supported":     edited(x, "code for sm_10", "code for sm_35"),
		"lines end in CR alone":      x.Mapped(asm.Replacing("\n", "\r")),
		"name is longer than":        asm.Module{Kernels: []asm.Kernel{longName}}.Texts(),
		"past the limit of 256 MiB":  edited(handwritten.Sample(), "0 2048 1", "0 9999999999 1"),
		"number up to the limit":     edited(x, ".f32 scale_factor", ".b8 scale_factor[2000000000]"),
		"takes the variable max for": edited(handwritten.Sample(), "0 1 table", "0 1 max"),

		"in.ptx: lacks kernel scale":          asm.NewTexts(".version 1.4\n.target sm_10\n", x.SASS, x.ELF),
		"kernel other is not in in.sass":      asm.NewTexts(x.PTX+".entry other {exit;}", x.SASS, x.ELF),
		"in.ptx: is empty":                    asm.NewTexts("", x.SASS, x.ELF),
		"in.sass: is empty":                   asm.NewTexts(x.PTX, " \n", x.ELF),
		"in.elf: is empty":                    asm.NewTexts(x.PTX, x.SASS, ""),
		"in.ptx: holds SASS text where PTX":   asm.NewTexts(x.SASS, x.PTX, x.ELF),
		"in.sass: holds ELF text where SASS":  asm.NewTexts(x.PTX, x.ELF, x.SASS),
		"in.elf: holds PTX text where ELF":    asm.NewTexts(x.ELF, x.SASS, x.PTX),
		"in.sass: holds NUL bytes":            asm.NewTexts(x.PTX, "\x7fELF\x02\x01\x00\x00", x.ELF),
		"cut short, or from another program?": asm.NewTexts(x.PTX, x.SASS, handwritten.Sample().ELF),
	} {
		t.Run(want, func(t *testing.T) {
			out, err := input.Convert()
			if err == nil || out != "" {
				t.Fatalf("converts to:\n%.500s", out)
			}
			expect.Contains(t, err.Error(), want)
		})
	}
}

func TestErrorsAreCapped(t *testing.T) {
	code := "NOP"
	for i := range 100 {
		code += fmt.Sprintf("; FROB%d R0", i)
	}
	_, err := asm.OneKernel(code).Convert()
	expect.Contains(t, fmt.Sprint(err), "FROB19 ", "too many errors")
	if strings.Contains(fmt.Sprint(err), "FROB20") {
		t.Errorf("more than 20 errors:\n%v", err)
	}
}

func TestTeslaExamplesMatchTheirRules(t *testing.T) {
	for _, rule := range emit.TeslaRules() {
		if !slices.Contains(asm.Translated(t, oneInstruction(false, rule.Example)).Rules(), rule) {
			t.Errorf("%s is not an instruction of its rule", rule.Example)
		}
	}
}

// Such a kernel would otherwise run with each block as the first of its cluster.
func TestShapeOfClustersIsKept(t *testing.T) {
	info := handwritten.OnePointer(90) + "Attribute: EIATTR_CTA_PER_CLUSTER\nValue: 0x2 0x1 0x4\n"
	kernel := asm.Kernel{Name: "k", Code: "S2R R0, SR_CgaCtaId; EXIT", Info: info}
	output := asm.Module{Arch: 90, Kernels: []asm.Kernel{kernel}}.Texts().Converted(t)
	expect.Contains(t, output, " cluster_x=2 cluster_y=1 cluster_z=4\n")
}

// Such a kernel may have its block's shape compiled in, so another shape would give wrong results.
func TestRequiredShapeOfBlocksIsKept(t *testing.T) {
	info := handwritten.OnePointer(90) + "Attribute: EIATTR_REQNTID\nValue: 0x20 0x4 0x1\n"
	kernel := asm.Kernel{Name: "k", Code: "EXIT", Info: info}
	output := asm.Module{Arch: 90, Kernels: []asm.Kernel{kernel}}.Texts().Converted(t)
	expect.Contains(t, output, " block_x=32 block_y=4 block_z=1\n")
}
