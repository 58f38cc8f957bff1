//go:build !linux || !(amd64 || arm64) || purego

package source

import "runtime"

func chooseSystem() Source {
	if runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64") {
		return newOS("the purego build tag leaves the hardware counter out")
	}
	return newOS("the hardware counter is not read directly on " + runtime.GOOS + "/" + runtime.GOARCH)
}
