package syntax

// #include <stddef.h>
// void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
import "C"

import "sync"

// allocateInC gives tree-sitter its own allocator back. Its Go binding sends each malloc and free through Go and
// into C again, which doubles the time of a parse. Both end in the same malloc, so either may free the other's memory.
var allocateInC = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })
