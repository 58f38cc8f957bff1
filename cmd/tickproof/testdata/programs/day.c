// A day of waits of a minute.
#include <unistd.h>

int main(void) {
	for (int minute = 0; minute < 1440; minute++) {
		sleep(60);
	}
	return 0;
}
