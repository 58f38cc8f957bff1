//go:build !linux || !amd64

package ptrace

import (
	"context"
	"fmt"
	"runtime"

	"github.com/tickproof/tickproof/scenario"
)

var errPlatform = fmt.Errorf("%w: that takes linux/amd64, and this is %s/%s; use a Linux machine or virtual machine or, for Go code, tickproof test",
	ErrUnavailable, runtime.GOOS, runtime.GOARCH)

// Exec fails on this platform.
func Exec(string, scenario.Scenario, Options, []string) error { return errPlatform }

// Run fails on this platform.
func Run(context.Context, Job) (Result, error) { return Result{}, errPlatform }

// Inject fails on this platform.
func Inject(string, scenario.Scenario) ([]string, error) { return nil, errPlatform }

// Heal fails on this platform.
func Heal(string) error { return errPlatform }
