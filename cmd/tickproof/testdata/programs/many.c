// many threads|timers|reads N: has so many threads wait for the date, timerfds expire, or reads of the date made.
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

static struct timespec deadline;
static pthread_barrier_t started;

static void *await(void *unused) {
	pthread_barrier_wait(&started);
	clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL);
	return unused;
}

static void soon(void) {
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_nsec += 1000000;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
}

static int threads(int n) {
	pthread_t *list = calloc(n, sizeof *list);
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 1 << 16);
	pthread_barrier_init(&started, NULL, n + 1);
	for (int i = 0; i < n; i++) {
		if (pthread_create(&list[i], &small, await, NULL)) {
			return 1;
		}
	}
	soon();
	pthread_barrier_wait(&started);
	for (int i = 0; i < n; i++) {
		pthread_join(list[i], NULL);
	}
	return 0;
}

static int timers(int n) {
	int *list = calloc(n, sizeof *list);
	struct rlimit files;
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	for (int i = 0; i < n; i++) {
		soon();
		list[i] = timerfd_create(CLOCK_REALTIME, 0);
		if (timerfd_settime(list[i], TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value = deadline}, NULL)) {
			return 1;
		}
	}
	for (int i = 0; i < n; i++) {
		uint64_t count;
		if (read(list[i], &count, sizeof count) < 0 || count != 1) {
			return 1;
		}
	}
	return 0;
}

int main(int argc, char **argv) {
	int n = argc == 3 ? atoi(argv[2]) : 0;
	if (n <= 0) {
		return 2;
	}
	if (strcmp(argv[1], "reads") != 0) {
		return strcmp(argv[1], "threads") == 0 ? threads(n) : timers(n);
	}
	while (n-- > 0) {
		soon();
	}
	return 0;
}
