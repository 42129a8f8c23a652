package report

import (
	"fmt"
	"time"

	"cuobjdump_to_ptxplus/cmd/internal/wire"
)

// Progress is how far the oldest running launch has come.
type Progress wire.Progress

// String supposes that the remaining blocks will take as long as the finished ones did.
func (p Progress) String() string {
	text := fmt.Sprintf("launch %d: %d of %d blocks, %d cycles", p.Launch, p.FinishedBlocks, p.Blocks, p.Cycles)
	if p.FinishedBlocks > 0 {
		left := p.Seconds * float64(p.Blocks-p.FinishedBlocks) / float64(p.FinishedBlocks)
		text += fmt.Sprintf(", about %v left", time.Duration(left+0.5)*time.Second)
	}
	return text + ": " + clip(ShortName(p.Kernel))
}
