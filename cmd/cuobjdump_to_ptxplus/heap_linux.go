package main

import (
	"os"
	"runtime"
	"syscall"
	"unsafe"
)

// prepareHeap asks for huge pages in the part of the heap that converting a
// text will use. Faulting it in 4 KiB at a time can take as long as the work.
// Only addresses that the runtime has mapped already can be advised. If it lays
// out its heap otherwise than we expect, nothing changes but the speed.
func prepareHeap(path string) {
	const perByte, least, most = 10, 4 << 20, 192 << 20
	// The runtime maps its heap in steps of this size.
	const step = 4 << 20
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	switch need := int(min(perByte*info.Size(), most)); {
	case need < least:
	case need <= 2*step:
		// Each of these blocks, which are never touched, leaves almost a step mapped
		// and free behind it. That is a millisecond cheaper than a collection.
		first, second := make([]byte, step+1), make([]byte, 2*step+1)
		adviseHuge(second, len(second)+3*step)
		runtime.KeepAlive(first)
	default:
		// The advice stays with the addresses once the collector has freed them.
		adviseHuge(make([]byte, need), need)
		runtime.GC()
	}
}

func adviseHuge(from []byte, length int) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, uintptr(unsafe.Pointer(&from[0])), uintptr(length), syscall.MADV_HUGEPAGE)
}
