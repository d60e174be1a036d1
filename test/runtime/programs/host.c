/* usage: host LIBRARY...    Opens each, leaves its folder, calls its function `run`, and closes it again. */
#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	int folder = open(".", O_RDONLY);
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);
		if (!library || chdir("/") != 0)
			return 1;
		((void (*)(void))dlsym(library, "run"))();
		if (dlclose(library) != 0 || fchdir(folder) != 0)
			return 1;
	}
	return 0;
}
