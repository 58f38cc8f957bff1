// Prints the nanoseconds that one read of the wall clock takes, in the quickest of many rounds.
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

// libfaketime would also catch the C library's way to the monotonic clock.
static double now(void) {
	struct timespec t;
	long call = SYS_clock_gettime;
	__asm__ volatile("syscall" : "+a"(call) : "D"(CLOCK_MONOTONIC), "S"(&t) : "rcx", "r11", "memory");
	return t.tv_sec * 1e9 + t.tv_nsec;
}

int main(void) {
	enum { rounds = 20, reads = 100000 };
	double best = 1e18;
	for (int round = 0; round < rounds; round++) {
		struct timespec t;
		double start = now();
		for (int i = 0; i < reads; i++) {
			clock_gettime(CLOCK_REALTIME, &t);
		}
		double each = (now() - start) / reads;
		best = each < best ? each : best;
	}
	printf("%f\n", best);
	return 0;
}
