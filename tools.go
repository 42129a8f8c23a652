//go:build tools

// Package tools pins the generators and the linter in go.mod.
package tools

import (
	_ "golang.org/x/tools/cmd/goyacc"
	_ "honnef.co/go/tools/cmd/staticcheck"
	_ "modernc.org/golex"
)
