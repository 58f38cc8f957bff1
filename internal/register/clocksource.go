package register

import (
	"errors"
	"os"
	"runtime"
	"strings"
)

// Clocksource returns the name of the hardware that Linux keeps time by at
// present, such as "tsc". On other systems the error is [errors.ErrUnsupported].
func Clocksource() (string, error) {
	if runtime.GOOS != "linux" && runtime.GOOS != "android" {
		return "", errors.ErrUnsupported
	}
	name, err := os.ReadFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")
	return strings.TrimSpace(string(name)), err
}
