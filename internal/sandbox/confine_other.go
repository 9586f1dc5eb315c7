//go:build !linux

package sandbox

import (
	"context"
	"errors"
	"os"
)

// Find gives the strongest sandbox that works here.
func Find(context.Context) Sandbox { return Sandbox{None, "inquest has a sandbox only on Linux"} }

func (Sandbox) runConfined(context.Context, Job, *bounded) (*os.ProcessState, error) {
	return nil, errors.ErrUnsupported
}
