// Time bugs of the kinds that get reported. The first argument picks one, and a
// second mends it.
#include <stdint.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int64_t millis(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return t.tv_sec * 1000LL + t.tv_nsec / 1000000;
}

// The same day next year must exist.
static int anniversary(int mended) {
	time_t now = time(NULL);
	struct tm next = *gmtime(&now);
	next.tm_year++;
	if (mended && next.tm_mon == 1 && next.tm_mday == 29) next.tm_mday--;
	int month = next.tm_mon;
	timegm(&next);
	return next.tm_mon != month;
}

// A date must survive being stored.
static int record(int mended) {
	time_t now = time(NULL);
	return now != (mended ? now : (int32_t)now);
}

// An uptime must not look like the -1 that stands for "not started".
static int started(int mended) {
	int64_t now = millis(CLOCK_MONOTONIC);
	return (mended ? now : (int32_t)now) < 0;
}

// A token that lasts a minute must not be used after two.
static int token(int mended) {
	clockid_t clock = mended ? CLOCK_BOOTTIME : CLOCK_MONOTONIC;
	int64_t issued = millis(clock), truly = millis(CLOCK_BOOTTIME);
	usleep(30000);
	int expired = millis(CLOCK_BOOTTIME) - truly > 120000;
	return expired && millis(clock) - issued < 60000;
}

int main(int argc, char **argv) {
	int mended = argc > 2;
	if (!strcmp(argv[1], "anniversary")) return anniversary(mended);
	if (!strcmp(argv[1], "record")) return record(mended);
	if (!strcmp(argv[1], "started")) return started(mended);
	return token(mended);
}
