// Package exit is the table of inquest's exit codes.
package exit

import "fmt"

// Code is how the process ends. As an error, it ends a command that has already said all there is to say.
type Code int

// The exit codes. Any other error is bad usage.
const (
	Passed      Code = 0
	Findings    Code = 1
	Usage       Code = 2
	Incomplete  Code = 3
	Pending     Code = 4
	Interrupted Code = 130
)

func (c Code) Error() string { return fmt.Sprintf("exit status %d", int(c)) }
