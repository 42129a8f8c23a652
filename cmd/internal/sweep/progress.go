package sweep

import (
	"fmt"
	"io"
	"sync"
	"time"

	"cuobjdump_to_ptxplus/lexer/source"
)

// Progress is a Listener that writes a line as each point starts, and one as it ends.
type Progress struct {
	out    io.Writer
	points []Point

	mutex   sync.Mutex
	ended   int
	started map[int]time.Time
}

// NewProgress counts the points that the directory had already as ended.
func NewProgress(out io.Writer, w *Work) *Progress {
	return &Progress{out: out, points: w.Points, ended: len(w.Points) - len(w.Pending), started: map[int]time.Time{}}
}

// Started is part of Listener.
func (p *Progress) Started(index int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.started[index] = time.Now()
	p.say(index, "started: "+p.points[index].Label())
}

// Ended is part of Listener.
func (p *Progress) Ended(index int, failure error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.ended++
	if failure != nil {
		p.say(index, "has no result: "+failure.Error())
		return
	}
	p.say(index, fmt.Sprint("took ", time.Since(p.started[index]).Round(100*time.Millisecond)))
}

func (p *Progress) say(index int, text string) {
	fmt.Fprintf(p.out, "[%d/%d] point %d %s\n", p.ended, len(p.points), index+1, source.Printable(text))
}
