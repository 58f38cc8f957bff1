// Prints the nanoseconds that one call takes, in the quickest of many rounds: a stat, or a timed wait that need not wait.
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec * 1e9 + t.tv_nsec;
}

int main(int argc, char **argv) {
	enum { rounds = 20, calls = 500 };
	int stats = argc > 1 && strcmp(argv[1], "stat") == 0;
	double best = 1e18;
	for (int round = 0; round < rounds; round++) {
		struct stat file;
		struct pollfd output = {.fd = 1, .events = POLLOUT};
		double start = now();
		for (int i = 0; i < calls; i++) {
			if (stats ? stat(".", &file) != 0 : poll(&output, 1, 1000) != 1) {
				return 1;
			}
		}
		double each = (now() - start) / calls;
		best = each < best ? each : best;
	}
	printf("%f\n", best);
	return 0;
}
