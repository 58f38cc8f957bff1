package inherited

/*
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>

int tickproof_closed[3];
uint64_t tickproof_ignored;

__attribute__((constructor)) static void note(void) {
	for (int fd = 0; fd < 3; fd++) {
		tickproof_closed[fd] = fcntl(fd, F_GETFD) < 0;
	}
	for (int signal = 1; signal <= 64; signal++) {
		struct sigaction action;
		tickproof_ignored |= (uint64_t)(sigaction(signal, 0, &action) == 0 && action.sa_handler == SIG_IGN) << (signal - 1);
	}
}
*/
import "C"

func init() {
	IgnoredSignals = uint64(C.tickproof_ignored)
	for fd, closed := range C.tickproof_closed {
		if closed != 0 {
			ClosedStreams = append(ClosedStreams, fd)
		}
	}
}
