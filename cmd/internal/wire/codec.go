// Package wire defines all that `run` and the library in a program's process tell each other. The types here are the
// one definition: go generate writes their C++ twins to libptxplus/wire/messages.h.
//
// A message is the name of its type, the size of its body, and the body. Numbers are little-endian. A string or a
// slice is its length in 32 bits and then its elements, and a struct is its fields in order. Both ends come from one
// build, so nothing here has a version.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"
)

//go:generate go run ../generate/cppwire . ../../libptxplus/wire/messages.h

// Write sends a message, which is a value of one of this package's structs.
func Write(w io.Writer, message any) error {
	value := reflect.Indirect(reflect.ValueOf(message))
	body := appendValue(nil, value)
	if _, err := fmt.Fprintf(w, "%s %d\n", value.Type().Name(), len(body)); err != nil {
		return err
	}
	_, err := w.Write(body)
	return err
}

// Read returns a pointer to the next of the library's messages.
func Read(r *bufio.Reader) (any, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var name string
	var size uint32
	if _, err := fmt.Sscanf(header, "%s %d\n", &name, &size); err != nil || fromLibrary[name] == nil {
		return nil, fmt.Errorf("the program has written %.40q into the library's connection", header)
	}
	d := decoder{rest: make([]byte, size)}
	if _, err := io.ReadFull(r, d.rest); err != nil {
		return nil, err
	}
	message := reflect.New(fromLibrary[name])
	d.fill(message.Elem())
	if d.short || len(d.rest) > 0 {
		return nil, errors.New("the program has damaged a message in the library's connection")
	}
	return message.Interface(), nil
}

func typesByName(messages ...any) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, message := range messages {
		types[reflect.TypeOf(message).Name()] = reflect.TypeOf(message)
	}
	return types
}

func appendNumber(out []byte, number uint64, size uintptr) []byte {
	return binary.LittleEndian.AppendUint64(out, number)[:len(out)+int(size)]
}

func appendValue(out []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			return append(out, 1)
		}
		return append(out, 0)
	case reflect.Float64:
		return appendNumber(out, math.Float64bits(v.Float()), 8)
	case reflect.String:
		return append(appendNumber(out, uint64(v.Len()), 4), v.String()...)
	case reflect.Struct:
		for i := range v.NumField() {
			out = appendValue(out, v.Field(i))
		}
		return out
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			out = appendNumber(out, uint64(v.Len()), 4)
		}
		if v.Type() == reflect.TypeFor[[]byte]() {
			return append(out, v.Bytes()...)
		}
		for i := range v.Len() {
			out = appendValue(out, v.Index(i))
		}
		return out
	}
	if v.CanInt() {
		return appendNumber(out, uint64(v.Int()), v.Type().Size())
	}
	return appendNumber(out, v.Uint(), v.Type().Size())
}

type decoder struct {
	rest []byte
	// short is set once a value has reached past the end.
	short bool
}

func (d *decoder) take(count uint64) []byte {
	if count > uint64(len(d.rest)) {
		d.short = true
		return nil
	}
	taken := d.rest[:count]
	d.rest = d.rest[count:]
	return taken
}

func (d *decoder) number(size uintptr) uint64 {
	var bytes [8]byte
	copy(bytes[:], d.take(uint64(size)))
	return binary.LittleEndian.Uint64(bytes[:])
}

func (d *decoder) fill(v reflect.Value) {
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		v.SetBool(d.number(1) != 0)
	case kind == reflect.Float64:
		v.SetFloat(math.Float64frombits(d.number(8)))
	case kind == reflect.String:
		v.SetString(string(d.take(d.number(4))))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			d.fill(v.Field(i))
		}
	case kind == reflect.Array:
		for i := range v.Len() {
			d.fill(v.Index(i))
		}
	case v.Type() == reflect.TypeFor[[]byte]():
		v.SetBytes(d.take(d.number(4)))
	case kind == reflect.Slice:
		for count := d.number(4); count > 0 && !d.short; count-- {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			d.fill(v.Index(v.Len() - 1))
		}
	case v.CanInt():
		v.SetInt(int64(d.number(v.Type().Size())))
	default:
		v.SetUint(d.number(v.Type().Size()))
	}
}
