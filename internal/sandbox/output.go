package sandbox

import "strings"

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

// maxKey is more than any private key takes up in PEM.
const maxKey = 16 << 10

func (b *bounded) String() string {
	if !b.cut {
		return string(b.head) + string(b.tail)
	}
	return Splice(string(b.head), string(b.tail))
}

// Splice joins the start and the end of an output. It drops the lines and the PEM blocks that were cut in two, since
// half a secret would not be masked.
func Splice(head, tail string) string {
	const begin, end = "-----BEGIN", "-----END"
	head = head[:strings.LastIndexByte(head, '\n')+1]
	if i := strings.LastIndex(head, begin); i > strings.LastIndex(head, end) && len(head)-i < maxKey {
		head = head[:i]
	}
	if i := strings.Index(tail, end); i >= 0 && i < maxKey {
		tail = tail[i:]
	}
	_, tail, _ = strings.Cut(tail, "\n")
	return head + "[…]\n" + tail
}
