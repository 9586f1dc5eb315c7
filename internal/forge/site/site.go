// Package site knows which forge an address belongs to, and which token is for it.
package site

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	"inquest/internal/forge"
	"inquest/internal/forge/github"
	"inquest/internal/forge/gitlab"
)

// Site is one installation of a forge.
type Site struct {
	web    url.URL // its path is empty, unless the forge is served from a folder
	api    string
	gitLab bool
	token  string
	login  bool // gh has the token
}

// Sites are the forges that the user has set up, and then the two public ones. Only the former have tokens.
type Sites []Site

// Known reads the forges from a CI job's variables, the user's own, and gh's settings.
func Known(getenv func(string) string) Sites {
	var sites Sites
	add := func(address string, s Site) {
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		if web, err := url.Parse(strings.TrimRight(address, "/")); err == nil && web.Host != "" {
			sites = append(sites, s.at(*web))
		}
	}
	server := getenv("GITHUB_SERVER_URL")
	add(server, Site{api: getenv("GITHUB_API_URL"), token: cmp.Or(getenv("GH_TOKEN"), getenv("GITHUB_TOKEN"))})
	if server == "" { // a workflow's token is for its own server, but gh would offer it to github.com
		for _, host := range github.Hosts() {
			add(host, Site{login: true})
		}
	}
	own, ci := getenv("GITLAB_HOST"), getenv("CI_SERVER_URL")
	if token := getenv("GITLAB_TOKEN"); own == "" && ci != "" {
		add(ci, Site{gitLab: true, api: getenv("CI_API_V4_URL"), token: token})
	} else {
		add(cmp.Or(own, "gitlab.com"), Site{gitLab: true, token: token})
	}
	add("github.com", Site{})
	add("gitlab.com", Site{gitLab: true})
	return sites
}

func (s Site) at(web url.URL) Site {
	s.web = url.URL{Scheme: web.Scheme, Host: strings.ToLower(web.Host), Path: web.Path}
	usual := github.API(s.web.Scheme, s.web.Host)
	if s.gitLab {
		usual = s.web.String() + "/api/v4"
	}
	s.api = strings.TrimRight(cmp.Or(s.api, usual), "/")
	return s
}

// Tokens lists the forges' tokens that the environment holds, for masking.
func Tokens(getenv func(string) string) []string {
	var tokens []string
	for _, name := range []string{"GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "CI_JOB_TOKEN"} {
		tokens = append(tokens, getenv(name))
	}
	return tokens
}

// SignedIn reports whether the user has a token for any of the sites.
func (sites Sites) SignedIn() bool { return slices.ContainsFunc(sites, Site.SignedIn) }

// SignedIn reports whether the user has a token for the site.
func (s Site) SignedIn() bool { return s.token != "" || s.login }

// Advice says how to give inquest a token for the site.
func (s Site) Advice() string {
	if s.gitLab {
		return "set GITLAB_TOKEN, and GITLAB_HOST=" + s.web.Host
	}
	return "run `gh auth login --hostname " + s.web.Host + "`, or set GH_TOKEN (for GitHub Enterprise, GH_HOST and GH_ENTERPRISE_TOKEN)"
}

// Connect makes a client for a project, and gives the token that it uses, which may be empty.
func (p Project) Connect(ctx context.Context) (client forge.Client, token string, err error) {
	connect, token := github.New, p.token
	if p.gitLab {
		connect = gitlab.New
	} else if p.login {
		token = github.Token(ctx, p.web.Host)
	}
	client, err = connect(p.web.String(), p.api, p.Path, token)
	return client, token, err
}
