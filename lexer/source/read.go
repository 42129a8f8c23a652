package source

import (
	"io"
	"os"
	"strings"
)

// ReadFile reads one text. It refuses a huge or binary one without reading it all.
func ReadFile(name string) (*File, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > MaxSize {
		return nil, TooLarge(name)
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	buffer := make([]byte, min(max(info.Size()+1, 4096), 1<<14))
	for err == nil && text.Len() <= MaxSize {
		var n int
		n, err = f.Read(buffer)
		if text.Write(buffer[:n]); strings.IndexByte(text.String()[text.Len()-n:], 0) >= 0 {
			break
		}
	}
	if err != nil && err != io.EOF {
		return nil, err
	}
	return NewFile(name, text.String())
}
