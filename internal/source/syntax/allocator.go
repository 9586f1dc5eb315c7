package syntax

// void ts_set_allocator(void *, void *, void *, void *);
import "C"

import "sync"

// useSystemAllocator gives tree-sitter its default allocator back. The binding routes every allocation through Go
// and back into C, which slows parsing.
var useSystemAllocator = sync.OnceFunc(func() { C.ts_set_allocator(nil, nil, nil, nil) })
