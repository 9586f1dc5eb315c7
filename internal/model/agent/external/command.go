package external

import "fmt"

// Command finds one of the user's own programs. It runs in the copy, reads the whole prompt and prints its answer.
func Command(e Environment, program string, args ...string) (*Program, error) {
	p, found := e.find(program)
	if !found {
		return nil, fmt.Errorf("cannot find the program %q; give its absolute path, or a name that is on the PATH", program)
	}
	return &Program{Login: Login{Billing: "run by " + p.name}, process: p.withArgs(args...), driver: command{}}, nil
}

type command struct{}

func (command) prepare(p process, w *workspace) (process, error) {
	p.dir = w.copy.After()
	return p, nil
}

func (command) ask(p process, q question) process {
	p.input = q.briefing.text + "\n" + q.prompt
	return p
}

func (command) read(e exit, _ question) outcome {
	return outcome{answer: e.stdout, finished: true}
}
