//go:build !cgo

package syntax

// parse has no grammars, since they are written in C.
func parse(string, []string) (File, bool) { return File{}, false }
