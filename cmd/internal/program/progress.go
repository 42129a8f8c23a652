package program

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

type countingReader struct {
	io.Reader
	count *atomic.Int64
}

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}

// ShowProgress reports how much has been read until the input is closed, if
// that takes long and standard error is a terminal.
func (in *Input) ShowProgress() {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	count, stop, stopped, closeInput := new(atomic.Int64), make(chan struct{}), make(chan struct{}), in.close
	in.Reader = countingReader{in.Reader, count}
	in.close = func() error {
		close(stop)
		<-stopped
		return closeInput()
	}
	go func() {
		defer close(stopped)
		for erase, ticks := "", time.Tick(time.Second); ; erase = "\r\x1b[K" {
			select {
			case <-ticks:
				fmt.Fprintf(os.Stderr, "%s%d MB of listing read", erase, count.Load()/1e6)
			case <-stop:
				fmt.Fprint(os.Stderr, erase)
				return
			}
		}
	}()
}
