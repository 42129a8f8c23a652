package parser

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/instlist"
	"cuobjdump_to_ptxplus/lexer/source"
)

// The expected values here follow from testdata/sample.cu.

var sampleArchs = []string{"sm_52", "sm_75", "sm_120"}

func testdata(t testing.TB, name string) string {
	text, err := os.ReadFile("testdata/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// halves returns what cuobjdump prints with -elf and with -sass.
func halves(listing string) (elf, sass string) {
	at := strings.Index(listing, "\tcode for")
	return listing[:at], listing[at:]
}

func modules(listing string) (lists []*instlist.InstList, err error) {
	for list, err := range Modules("listing", strings.NewReader(listing)) {
		if err != nil {
			return nil, err
		}
		lists = append(lists, list)
	}
	return lists, nil
}

func only(t *testing.T, listing string) *instlist.InstList {
	t.Helper()
	lists, err := modules(listing)
	if err != nil || len(lists) != 1 {
		t.Fatalf("got %d modules and %v", len(lists), err)
	}
	return lists[0]
}

// describe prints all of the modules that a translation depends on.
func describe(lists ...*instlist.InstList) string {
	var out strings.Builder
	section := func(s *instlist.Section) {
		fmt.Fprintln(&out, s.Name, s.Data)
		for _, r := range s.Relocations {
			fmt.Fprintln(&out, r.Offset, r.Symbol, r.Type, r.Addend, r.Target != nil && r.Target.Section > 0)
		}
	}
	for _, list := range lists {
		for _, bank := range list.Banks {
			section(bank.Section)
		}
		for _, v := range list.Variables {
			fmt.Fprintln(&out, v.Name, v.Value, v.Size)
			section(v.Section)
		}
		for _, k := range list.Kernels {
			fmt.Fprintln(&out, list.Arch, k.Name, k.Entry, k.Params, k.ParamBase, k.Regs, k.SharedSize, k.LocalSize,
				k.MaxThreads, k.Derived, k.Refusal, k.JumpTargets, k.Externs)
			section(k.Text)
			for _, in := range k.Insts {
				fmt.Fprintln(&out, in.PC, in.Guard, in.Op, in.Mods, in.Args, in.Scheduled, in.Control)
			}
		}
	}
	return out.String()
}

func TestResources(t *testing.T) {
	for _, arch := range sampleArchs {
		list := only(t, testdata(t, "sample."+arch))
		k, descriptor := list.Kernel("mirror"), list.Arch.Descriptor()
		got := []int{k.SharedSize - descriptor.SharedBase, k.MaxThreads, k.ParamBase, k.Text.Resources.Barriers}
		if want := []int{96 * 4, 96, descriptor.ParamBase, 1}; !slices.Equal(got, want) || !k.Entry || k.Regs == 0 {
			t.Errorf("%s: got %v and %d registers, want %v", arch, got, k.Regs, want)
		}
		if want := []instlist.Param{{Size: 8}, {Offset: 8, Size: 2}}; !slices.Equal(k.Params, want) {
			t.Errorf("%s: the parameters are %v", arch, k.Params)
		}
		contents := map[string]string{}
		for _, v := range list.Variables {
			contents[v.Name] = fmt.Sprintf("%x", v.Init())
		}
		if contents["counter"] != "07000000" || contents["weights"] != "010000000200000003000000" {
			t.Errorf("%s: the variables are %v", arch, contents)
		}
	}
}

// The listing for sm_120 has NVIDIA's own decoding of the control bits.
func TestControlBitsAgreeWithTheListing(t *testing.T) {
	list := only(t, testdata(t, "sample.sm_120"))
	for _, k := range list.Kernels {
		for _, in := range k.Insts {
			printed, _, _ := strings.Cut(list.SASS.Text[in.End:], ";")
			if got := spell(in.Control); !in.Scheduled || !slices.Equal(got, strings.Fields(printed)) {
				t.Errorf("%s has %v, but the listing says %s", in.Text(list.SASS), got, printed)
			}
		}
	}
}

func spell(c instlist.Control) (words []string) {
	var waits []string
	for counter := 5; counter >= 0; counter-- {
		if c.WaitMask()&(1<<counter) != 0 {
			waits = append(waits, fmt.Sprint(counter))
		}
	}
	if waits != nil {
		words = append(words, "&req={"+strings.Join(waits, ",")+"}")
	}
	if c.ReadCounter() != instlist.NoCounter {
		words = append(words, fmt.Sprintf("&rd=%#x", c.ReadCounter()))
	}
	if c.WriteCounter() != instlist.NoCounter {
		words = append(words, fmt.Sprintf("&wr=%#x", c.WriteCounter()))
	}
	switch {
	case !c.Yield():
		words = append(words, fmt.Sprint("?trans", c.Stall()))
	case c.Stall() > 0:
		words = append(words, fmt.Sprintf("?WAIT%d_END_GROUP", c.Stall()))
	}
	return words
}

func TestCopiesOfAStaticFunction(t *testing.T) {
	const helper = "__cuda_sm20_sqrt_rn_f32_slowpath"
	list := only(t, testdata(t, "linked"))
	// Each source file's copy precedes the function that uses it.
	for caller, want := range map[string]string{"both": helper, "_Z5otherf": helper + "__1"} {
		var got []string
		for _, r := range list.Kernel(caller).Text.Relocations {
			if r.Symbol == helper && r.Target != nil {
				got = append(got, list.CodeOf(r.Target).Name)
			}
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s calls %v, want %s", caller, got, want)
		}
	}
}

const heading = "\nFatbin elf code:\n================\narch = sm_75\nhost = linux\n\n"

func TestDumpsMadeApart(t *testing.T) {
	first, second := testdata(t, "sample.sm_75"), testdata(t, "linked")
	want := describe(only(t, first), only(t, second))
	elf1, sass1 := halves(first)
	elf2, sass2 := halves(second)
	for name, parts := range map[string][]string{
		"ELF first":     {elf1, elf2, sass1, sass2},
		"SASS first":    {sass1, sass2, elf1, elf2},
		"another order": {sass1, sass2, elf2, elf1},
		"together":      {first, second},
	} {
		for _, separator := range []string{"", heading} {
			lists, err := modules(separator + strings.Join(parts, separator))
			if err != nil || describe(lists...) != want {
				t.Errorf("%s, with headings %t: %d modules, %v", name, separator != "", len(lists), err)
			}
		}
	}
}

func TestParseTakesHeadings(t *testing.T) {
	listing := testdata(t, "sample.sm_75")
	elf, sass := halves(listing)
	file := func(text string) *source.File { return &source.File{Name: "text", Text: text} }
	const emptySASS = heading + "\tcode for sm_75\n"
	list, err := Parse(file(""), file(emptySASS+heading+sass), file(heading+elf))
	if err != nil || describe(list) != describe(only(t, listing)) {
		t.Errorf("got another module, or %v", err)
	}
	for want, elf := range map[string]string{
		"several modules":     heading + elf + heading + elf,
		"lacks the functions": "",
	} {
		_, err = Parse(nil, file(heading+sass+heading+sass), file(elf))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOneFunctionOfTwo(t *testing.T) {
	cut := regexp.MustCompile(`(?s)\t\tFunction : weigh.*?\.{10}\n`).ReplaceAllString(testdata(t, "sample.sm_75"), "")
	list := only(t, cut)
	if len(list.Kernels) != 1 || list.Kernels[0].SharedSize != 96*4 || !slices.Equal(list.Omitted, []string{"weigh"}) {
		t.Errorf("got %d kernels, without %v", len(list.Kernels), list.Omitted)
	}
}

func TestWithoutELFText(t *testing.T) {
	for _, arch := range sampleArchs {
		_, sass := halves(testdata(t, "sample."+arch))
		list := only(t, sass)
		k := list.Kernel("mirror")
		if !k.Derived || !k.Entry || k.Refusal != "" || len(k.Params) != 1 || k.Params[0].Size < 8+2 {
			t.Errorf("%s: mirror has the parameters %v and the refusal %q", arch, k.Params, k.Refusal)
		}
		if got := list.Kernel("weigh").Refusal; !regexp.MustCompile("bank [34].*cuobjdump -elf").MatchString(got) {
			t.Errorf("%s: weigh has the refusal %q", arch, got)
		}
	}
	_, sass := halves(testdata(t, "linked"))
	for _, k := range only(t, sass).Kernels {
		calls := k.Name == "both" || k.Name == "_Z5otherf"
		if k.Entry != (k.Name == "both") || calls != (k.Refusal != "") {
			t.Errorf("%s: entry %t, refusal %q", k.Name, k.Entry, k.Refusal)
		}
	}
}

func TestNvdisasmAgreesWithCuobjdump(t *testing.T) {
	for _, arch := range []string{"sm_52", "sm_75"} {
		_, sass := halves(testdata(t, "sample."+arch))
		want, got := only(t, sass), only(t, testdata(t, "sample."+arch+".nvdisasm"))
		// nvdisasm prints no encodings.
		for _, k := range want.Kernels {
			for i := range k.Insts {
				k.Insts[i].Scheduled, k.Insts[i].Control = false, 0
			}
		}
		if describe(got) != describe(want) {
			t.Errorf("%s: got\n%s\nwant\n%s", arch, describe(got), describe(want))
		}
	}
}

func TestLostLines(t *testing.T) {
	_, sassOnly := halves(testdata(t, "sample.sm_52"))
	for _, listing := range []string{
		heading + testdata(t, "sample.sm_52"), testdata(t, "sample.sm_120"), testdata(t, "linked"),
		testdata(t, "sample.sm_75.nvdisasm"), sassOnly,
	} {
		want, lines := describe(only(t, listing)), strings.SplitAfter(listing, "\n")
		for i, line := range lines {
			lists, err := modules(strings.Join(slices.Concat(lines[:i], lines[i+1:]), ""))
			// Nothing else tells of the last instruction in nvdisasm's text, which is padding.
			padding := i+1 < len(lines) && strings.HasPrefix(lines[i+1], ".L_x") && paddingPattern.MatchString(line)
			if err == nil && !padding && !slices.ContainsFunc(lists, isAmbiguous) && describe(lists...) != want {
				t.Errorf("the loss of line %d goes unnoticed: %s", i+1, line)
			}
		}
	}
}

var paddingPattern = regexp.MustCompile("NOP;|BRA `.*\\);")

// isAmbiguous reports whether some code has a relocation for which emit will refuse it.
func isAmbiguous(list *instlist.InstList) bool {
	return slices.ContainsFunc(list.Kernels, func(k *instlist.Kernel) bool {
		return slices.ContainsFunc(k.Text.Relocations, func(r instlist.Relocation) bool { return r.Target == nil })
	})
}

func TestRefusedListings(t *testing.T) {
	listing := testdata(t, "sample.sm_75")
	elf, sass := halves(listing)
	otherBuild := strings.Replace(sass, "0x000000000000794d", "0x000000000000094d", 1)
	for want, listing := range map[string]string{
		"holds bare SASS instructions": "k:\n MOV R1, c[0x0][0x28]\n EXIT\n",
		"no SASS goes with this ELF":   elf,
		"often stops in .debug_loc":    elf + ".section .debug_loc\n\n.debug_loc + 16:\n",
		"no code follows this heading": listing + heading,
		"is it from another build?":    elf + otherBuild,
		"before its end":               sass[:strings.LastIndex(sass, "\t\t....")],
	} {
		if _, err := modules(listing); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnsupportedArchitectureIsNamedFirst(t *testing.T) {
	old := strings.NewReplacer("sm_75", "sm_35", "sm=75", "sm=35", "SM75", "SM35").Replace
	elf, sass := halves(testdata(t, "sample.sm_75"))
	for _, listing := range []string{elf, sass + "???", heading, testdata(t, "sample.sm_75.nvdisasm")} {
		_, err := modules(old(listing))
		if unsupported, found := errors.AsType[*UnsupportedError](err); !found || unsupported.Arch != 35 {
			t.Errorf("got %v", err)
		}
	}
}
