/* interface.h: what is used of OpenACC's profiling interface. Only GCC installs acc_prof.h, so it is declared here. */
#ifndef RUNTIME_DEVICES_OPENACC_INTERFACE_H
#define RUNTIME_DEVICES_OPENACC_INTERFACE_H

#include <stddef.h>

/* An event whose name ends in START is followed by the one for its end. */
enum acc_event {
	ACC_DEVICE_INIT_START = 1,
	ACC_DEVICE_SHUTDOWN_START = 3,
	ACC_CREATE = 6,
	ACC_DELETE,
	ACC_ALLOC,
	ACC_FREE,
	ACC_ENTER_DATA_START,
	ACC_EXIT_DATA_START = 12,
	ACC_UPDATE_START = 14,
	ACC_COMPUTE_CONSTRUCT_START = 16,
	ACC_ENQUEUE_LAUNCH_START = 18,
	ACC_ENQUEUE_UPLOAD_START = 20,
	ACC_ENQUEUE_DOWNLOAD_START = 22,
	ACC_WAIT_START = 24,
	ACC_EVENTS = 26
};

enum { ACC_DEVICE_HOST = 2, ACC_REGISTER = 0 };

/* The start of acc_prof_info. */
struct acc_profile {
	enum acc_event event;
	int valid_bytes, version, device_type;
};

/* The start of acc_event_info, for an event about data. */
struct acc_data {
	enum acc_event event;
	int valid_bytes, parent_construct, is_implicit;
	void *tool_info;
	const char *variable;
	size_t bytes;
};

typedef void acc_callback(const struct acc_profile *profile, const struct acc_data *data, const void *api);
typedef void acc_registrar(enum acc_event event, acc_callback *callback, int how);

#endif
