package devicecode

import (
	"fmt"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/cmd/internal/expect"
	"cuobjdump_to_ptxplus/instlist"
)

// The expectations are CUDA's rules of binary and PTX compatibility.
func TestChooseAsADriverWould(t *testing.T) {
	for _, c := range []struct {
		members string
		gpu     instlist.Arch
		named   bool
		want    string
	}{
		{"sm_70.cubin sm_75.cubin sm_75.ptx sm_80.cubin", 75, true, "sm_75.cubin"},
		{"sm_80.cubin sm_86.cubin sm_89.ptx", 89, true, "sm_86.cubin"},
		{"sm_86.cubin sm_52.ptx sm_75.ptx sm_90.ptx", 80, true, "sm_75.ptx"},
		// PyTorch adds sm_90a beside sm_90 for the files whose kernels work only with it.
		{"sm_90.cubin sm_90a.cubin", 90, true, "sm_90a.cubin"},
		{"sm_90a.cubin sm_90.cubin", 90, true, "sm_90a.cubin"},
		{"sm_90.ptx sm_90a.ptx", 90, true, "sm_90a.ptx"},
		{"sm_90.ptx sm_90a.cubin sm_90a.ptx", 100, true, "sm_90.ptx"},
		{"sm_90a.cubin", 90, true, "sm_90a.cubin"},
		{"sm_90a.ptx", 100, true, "error: has PTX for sm_90, but sm_100 is simulated"},
		{"sm_75.cubin", 80, true, "error: nvcc -arch=sm_80"},
		{"sm_75.cubin", 80, false, "sm_75.cubin"},
		{"sm_35.cubin", 75, false, "error: has machine code for sm_35"},
	} {
		var list strings.Builder
		for i, name := range strings.Fields(c.members) {
			fmt.Fprintf(&list, "ELF file    %d: %s\n", i+1, name)
		}
		im := image{members: parseMembers(list.String())}
		m, err := im.choose(c.gpu, c.named)
		expect.Result(t, c.members, c.want, m.name, err)
	}
}

func TestSimplifyPTXKeepsTheLineNumbers(t *testing.T) {
	const ptx = `.target sm_75, debug
$L__func_begin0:
	.loc 1 9 3, function_name $L__info_string0, inlined_at 1 2 3
	.local .b8 depot[8];
$L__BB0_1:
	mov.u64 %rd1, $str$1;
	.file 1 "a}.cu"
	.section .debug_str
	{
.b8 95,90
	}
	ret;
`
	const want = ".target sm_75\n\n\n\t.local .b8 depot[8];\n$L__BB0_1:\n\tmov.u64 %rd1, $str_2_$1;\n\n\n\n\n\n\tret;\n"
	expect.Result(t, ptx, want, simplifyPTX(ptx, 2), nil)
}
