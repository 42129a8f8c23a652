// Cudaapi makes the stubs, synonyms and error texts of CUDA's APIs, and the manual's list of functions, from one table.
//
//	cudaapi TABLE SOURCE PAGE
package main

import (
	"errors"
	"log"
	"os"
)

//go:generate go run . ../../../libptxplus/cuda/api.tsv ../../../libptxplus/cuda/generated.cc ../../../../docs/functions.md

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: cudaapi TABLE SOURCE PAGE")
	}
	text, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	t, err := readTable(string(text))
	if err != nil {
		log.Fatalf("%s: %v", os.Args[1], err)
	}
	err = errors.Join(
		os.WriteFile(os.Args[2], []byte(t.source()), 0o644),
		os.WriteFile(os.Args[3], []byte(t.page()), 0o644),
	)
	if err != nil {
		log.Fatal(err)
	}
}
