//go:build !linux || !amd64

package ptrace

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tickproof/tickproof/internal/timeline"
	"github.com/tickproof/tickproof/scenario"
)

var errPlatform = fmt.Errorf("%w: that takes linux/amd64, and this is %s/%s; use a Linux machine or virtual machine or, for Go code, tickproof test",
	ErrUnavailable, runtime.GOOS, runtime.GOARCH)

// Touched fails on this platform.
func Touched(scenario.Scenario) ([]timeline.Clock, error) { return nil, errPlatform }

// Exec fails on this platform.
func Exec(scenario.Scenario, []string) error { return errPlatform }

// Run fails on this platform.
func Run(context.Context, Job) (Result, error) { return Result{}, errPlatform }
