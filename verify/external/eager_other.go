//go:build !linux

package external

import (
	"io"
	"os"
)

func eager(pipe *os.File) io.Reader { return pipe }
