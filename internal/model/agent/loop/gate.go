package loop

import (
	"context"
	"sync"
	"time"
)

const (
	// minCached is the shortest prefix that providers cache, in tokens.
	minCached = 1024
	// patience is how long the others wait, so that one stuck request cannot hold up the panel.
	patience = 15 * time.Second
)

// gate lets one request with a given prefix go first. A provider's cache serves a prefix only once a reply to it
// has begun, so requests that all set out together would each pay in full.
type gate struct{ opened sync.Map }

// enter waits, unless the caller is the first with this key. The first must call open when its reply begins or fails.
func (g *gate) enter(ctx context.Context, key string, prefixTokens int) (open func(), cached bool) {
	if prefixTokens < minCached {
		return func() {}, false
	}
	own := make(chan struct{})
	first, taken := g.opened.LoadOrStore(key, own)
	if !taken {
		return sync.OnceFunc(func() { close(own) }), false
	}
	select {
	case <-first.(chan struct{}): //nolint:forcetypeassert // only channels are stored
		cached = true
	case <-time.After(patience):
	case <-ctx.Done():
	}
	return func() {}, cached
}
