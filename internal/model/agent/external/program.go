// Package external makes an installed program the model: Claude Code, Codex, Gemini CLI, or one of the user's own.
// Each task is one run of the program, which gets a masked copy of the change and few of the user's variables.
package external

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"inquest/internal/model/llm"
)

const probeLimit = 20 * time.Second

// Program is installed, has its guards, and has a way to pay.
type Program struct {
	Login
	Version string

	process process
	driver  driver
	rates   *llm.Price // how kinds of token compare in cost, if the program reports only a total
}

// Login is the one credential that a program runs with.
type Login struct {
	Billing string
	KeyOnly bool // it is just an API key, which inquest can use without the program

	env    []string
	args   []string
	secret string // to keep out of messages
	remedy string // if it is refused
}

// keyLogin pays with the key in a variable.
func keyLogin(e Environment, name string) Login {
	return Login{Billing: "billed to " + name, env: e.pick(name), secret: strings.TrimSpace(e(name)), remedy: "check " + name}
}

// driver knows one program's command line and output.
type driver interface {
	// prepare gives the process that each run in a workspace starts from.
	prepare(p process, w *workspace) (process, error)
	// ask adds a question to it.
	ask(p process, q question) process
	read(e exit, q question) outcome
}

// Maker is one maker's coding agent.
type Maker struct {
	program, npm string
	variables    string   // that it may have, apart from a credential
	quiet        []string // variables that turn off its telemetry and updates
	help         []string // the arguments that list its flags
	guards       []string // flags that it must have
	rates        *llm.Price
	login        func(ctx context.Context, p process, e Environment) (Login, error)
	// drive makes any further checks of its own.
	drive func(ctx context.Context, p process, w *workspace, login Login) (driver, error)
}

var (
	version = regexp.MustCompile(`\d+\.\d+\.\d+\S*`)
	flag    = regexp.MustCompile(`--[a-z][\w-]*`)
)

// Detect finds the agent and checks that it can be run safely. It asks no model. Its error says how to mend things.
func (m Maker) Detect(ctx context.Context, e Environment) (*Program, error) {
	p, found := e.find(m.program)
	if !found {
		return nil, fmt.Errorf("%s is not installed; run `npm install -g %s`", m.program, m.npm)
	}
	p = p.withEnv(e.pick(m.variables)...).withEnv(m.quiet...)
	// Even a question about its login can make an agent obey the folder that it is in.
	w, err := newWorkspace()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	ctx, cancel := context.WithTimeoutCause(ctx, probeLimit, fmt.Errorf("%s did not answer in %s; run it by hand to see why", m.program, probeLimit))
	defer cancel()

	program := &Program{rates: m.rates}
	var group errgroup.Group
	group.Go(func() (err error) {
		program.Login, err = m.login(ctx, w.enter(p), e)
		return err
	})
	var unfit error
	program.Version, unfit = m.inspect(ctx, w.enter(p))
	if err := cmp.Or(unfit, group.Wait()); err != nil {
		return nil, err
	}
	program.process = p.withEnv(program.env...)
	if program.driver, err = m.drive(ctx, w.enter(p), w, program.Login); err != nil {
		return nil, err
	}
	return program, nil
}

// inspect gives the installed version, if it has every guard flag.
func (m Maker) inspect(ctx context.Context, p process) (string, error) {
	var help string
	var group errgroup.Group
	group.Go(func() (err error) {
		help, err = p.withArgs(m.help...).output(ctx)
		return err
	})
	said, err := p.withArgs("--version").output(ctx)
	switch err = cmp.Or(err, group.Wait()); {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", fmt.Errorf("%s does not start (%w); run `npm install -g %s`", m.program, err, m.npm)
	}
	installed, flags := cmp.Or(version.FindString(said), "of an unknown version"), flag.FindAllString(help, -1)
	if missing := slices.DeleteFunc(slices.Clone(m.guards), func(guard string) bool { return slices.Contains(flags, guard) }); len(missing) > 0 {
		return "", fmt.Errorf("%s %s lacks %s, without which the code under review could direct it; run `npm install -g %s`",
			m.program, installed, strings.Join(missing, ", "), m.npm)
	}
	return installed, nil
}
