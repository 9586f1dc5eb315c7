//go:build !cgo

package syntax

const hasGrammars = false
