// Waits for all of its children, as a container's first program does.
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
	if (fork() == 0) {
		return 0;
	}
	while (wait(NULL) > 0) {
	}
	return 7;
}
