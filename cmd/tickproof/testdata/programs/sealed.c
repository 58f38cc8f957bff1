// Shuts out debuggers, as ssh-agent does, and asks for a file's times.
#include <sys/prctl.h>
#include <sys/stat.h>

int main(void) {
	struct stat file;
	return prctl(PR_SET_DUMPABLE, 0) || stat(".", &file);
}
