package sandbox

import "bytes"

// maxOutput holds every test's name even in a very large suite.
const maxOutput = 16 << 20

// bounded keeps the start and the end of what is written to it.
type bounded struct {
	half       int
	head, tail []byte
	cut        bool
}

func (b *bounded) Write(data []byte) (int, error) {
	n := min(len(data), b.half-len(b.head))
	b.head, b.tail = append(b.head, data[:n]...), append(b.tail, data[n:]...)
	if len(b.tail) > b.half {
		b.tail, b.cut = b.tail[len(b.tail)-b.half:], true
	}
	return len(data), nil
}

// String drops the lines that were cut in two, since half a secret would not be masked.
func (b *bounded) String() string {
	if !b.cut {
		return string(b.head) + string(b.tail)
	}
	_, tail, _ := bytes.Cut(b.tail, []byte("\n"))
	return string(b.head[:bytes.LastIndexByte(b.head, '\n')+1]) + "[…]\n" + string(tail)
}
