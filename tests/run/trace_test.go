//go:build cuda || simulator

package run

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cuobjdump_to_ptxplus/tests/internal/expect"
	"cuobjdump_to_ptxplus/tests/internal/files"
	"cuobjdump_to_ptxplus/tests/internal/must"
	"cuobjdump_to_ptxplus/tests/internal/nvcc"
	"cuobjdump_to_ptxplus/tests/internal/running"
)

// tracedAccess is a memory instruction's line, read as Accel-Sim reads it.
type tracedAccess struct {
	opcode    string
	addresses map[int]uint64
}

func readTracedAccess(line string) (access tracedAccess, isAccess bool) {
	fields := strings.Fields(line)
	number := func(base int) int64 {
		value := must.Get(strconv.ParseInt(fields[0], base, 64))
		fields = fields[1:]
		return value
	}
	number(16)
	mask := number(16)
	destinations := number(10)
	access.opcode, fields = fields[destinations], fields[destinations+1:]
	sources := number(10)
	fields = fields[sources:]
	if number(10) == 0 {
		return access, false
	}
	strided, address := number(10) == 1, number(0)
	var step int64
	if strided {
		step = number(10)
	}
	access.addresses = map[int]uint64{}
	for lane := range 32 {
		if mask>>lane&1 == 0 {
			continue
		}
		if len(access.addresses) > 0 {
			if !strided {
				step = number(10)
			}
			address += step
		}
		access.addresses[lane] = uint64(address)
	}
	return access, true
}

var (
	tracedBlock = regexp.MustCompile(`(?s)#BEGIN_TB\s+thread block = (\d+),0,0\n(.*?)#END_TB\n`)
	tracedWarp  = regexp.MustCompile(`warp = (\d+)\ninsts = (\d+)\n((?:.+\n)+)`)
)

// eachTracedWarp checks that blocks and warps are in order and whole.
func eachTracedWarp(t *testing.T, trace string, use func(block, warp int, lines []string)) {
	for block, blockText := range tracedBlock.FindAllStringSubmatch(trace, -1) {
		expect.Same(t, "block", fmt.Sprint(block), blockText[1])
		for warp, warpText := range tracedWarp.FindAllStringSubmatch(blockText[2], -1) {
			lines := strings.Split(strings.TrimSpace(warpText[3]), "\n")
			expect.Same(t, "warp and count", fmt.Sprint(warp, len(lines)), warpText[1]+" "+warpText[2])
			use(block, warp, lines)
		}
	}
}

func TestTraceHasEachThreadsAccesses(t *testing.T) {
	t.Parallel()
	const threads = 250
	app := running.Experiment(t)
	_, listing, _ := strings.Cut(nvcc.Listing(app), "Function : gather")
	listing, _, _ = strings.Cut(listing, "Function : ")
	running.InBothModes(t, func(t *testing.T, mode string) {
		directory := t.TempDir()
		var in, out uint64
		result := running.Passes(t, mode, "-trace", directory, app, "gather", fmt.Sprint(threads))
		must.Get(fmt.Sscanf(result.Stdout, "in %v out %v", &in, &out))
		expect.Files(t, directory, "kernel-1.traceg", "kernelslist.g")
		list := fmt.Sprintf("MemcpyHtoD,0x%016x,4096\nkernel-1.traceg\n", in)
		expect.Same(t, "list", list, files.Read(directory+"/kernelslist.g"))
		trace := files.Read(directory + "/kernel-1.traceg")
		expect.Contains(t, trace, "-kernel name = gather\n", "-grid dim = (5,1,1)\n-block dim = (64,1,1)\n",
			"-binary version = 75\n")
		accesses := 0
		eachTracedWarp(t, trace, func(block, warp int, lines []string) {
			for _, line := range lines {
				access, isAccess := readTracedAccess(line)
				if !regexp.MustCompile(`/\*` + line[:4] + `\*/\s+(@\S+ )?` + access.opcode + ` `).MatchString(listing) {
					t.Errorf("cuobjdump does not list %s", line)
				}
				if !isAccess {
					continue
				}
				for lane, address := range access.addresses {
					i := uint64(block*64 + warp*32 + lane)
					want := out + 4*i
					if strings.HasPrefix(access.opcode, "LDG") {
						want = in + 4*(i*i%1024)
					}
					if address != want {
						t.Errorf("thread %d does not access %#x in %s", i, want, line)
					}
					accesses++
				}
			}
		})
		if accesses != 2*threads {
			t.Errorf("%d accesses, want %d", accesses, 2*threads)
		}
	})
}

func TestLongTracesAreTheSameInBothModes(t *testing.T) {
	running.NeedSimulator(t)
	t.Parallel()
	functional, timed := t.TempDir(), t.TempDir()
	running.Passes(t, "-functional", "-trace", functional, "-launches", "1", running.Experiment(t), "overlap")
	running.Passes(t, running.TimedIfPossible(), "-trace", timed, running.Experiment(t), "overlap")
	expect.Files(t, functional, "kernel-1.traceg", "kernelslist.g")
	// The second kernel ends first.
	expect.Same(t, "list", "kernel-1.traceg\nkernel-2.traceg\n", files.Read(timed+"/kernelslist.g"))
	trace := files.Read(timed + "/kernel-1.traceg")
	expect.Same(t, "functional", files.Read(functional+"/kernel-1.traceg"), trace)
	warps := 0
	eachTracedWarp(t, trace, func(int, int, []string) { warps++ })
	if branches := strings.Count(trace, " BRA "); warps != 1 || branches < 2000 || branches > 2001 {
		t.Errorf("%d warps and %d branches, for a loop of 2000 rounds", warps, branches)
	}
}
