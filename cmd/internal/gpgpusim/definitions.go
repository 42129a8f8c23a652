package gpgpusim

// Finds the functions in the simulator's C++.

import (
	"bytes"
	"iter"
	"text/scanner"
)

// tokensOf relies on C++ being near enough to Go for finding comments, strings and brackets.
func tokensOf(text []byte) (tokens []string) {
	var s scanner.Scanner
	s.Init(bytes.NewReader(text))
	s.Mode = scanner.GoTokens &^ scanner.ScanRawStrings
	s.Error = func(*scanner.Scanner, string) {}
	for s.Scan() != scanner.EOF {
		tokens = append(tokens, s.TokenText())
	}
	return tokens
}

// definitions yields the functions that are defined outside any braces, by names such as Scoreboard::islongop.
func definitions(tokens []string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		name, start, depth := "", 0, 0
		for i, token := range tokens {
			switch {
			case token == "(" && depth == 0 && name == "" && i > 0:
				name, start = tokens[i-1], i
				if i >= 4 && tokens[i-2] == ":" && tokens[i-3] == ":" {
					name = tokens[i-4] + "::" + name
				}
			case (token == ";" || token == "#") && depth == 0:
				name = ""
			case token == "{":
				depth++
			case token == "}" && depth > 0:
				depth--
				if depth == 0 && name != "" && !yield(name, tokens[start:i]) {
					return
				}
				if depth == 0 {
					name = ""
				}
			}
		}
	}
}
