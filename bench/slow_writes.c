/* Preloaded, it delays each write of the spool by 20 ms, as a busy file system does. */
#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

ssize_t pwritev(int fd, const struct iovec *parts, int count, off_t offset)
{
	usleep(20000);
	return ((__typeof__(&pwritev))dlsym(RTLD_NEXT, "pwritev"))(fd, parts, count, offset);
}
