package github

import (
	"context"

	"github.com/cli/go-gh/v2/pkg/auth"
)

// Hosts lists the hosts that gh is set up for: by a login, by GH_HOST, or by a token for github.com.
func Hosts() []string { return auth.KnownHosts() }

// Token is the token that gh would use for one of Hosts. It gives up with the context, as a keyring may wait for its user.
func Token(ctx context.Context, host string) string {
	found := make(chan string, 1)
	go func() {
		token, _ := auth.TokenForHost(host)
		found <- token
	}()
	select {
	case token := <-found:
		return token
	case <-ctx.Done():
		return ""
	}
}

// API is the address of a host's REST API.
func API(scheme, host string) string {
	if auth.IsEnterprise(host) {
		return scheme + "://" + host + "/api/v3"
	}
	return scheme + "://api." + host
}
