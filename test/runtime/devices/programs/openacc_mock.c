/* Stands in for GCC's library with a GPU, whose events the host never has. */
#if __has_include(<acc_prof.h>) /* Clang has none */
#include <acc_prof.h>

static acc_prof_callback callbacks[acc_ev_last];

void acc_prof_register(acc_event_t event, acc_prof_callback callback, acc_register_t how)
{
	callbacks[event] = callback;
}

static void report(acc_event_t event)
{
	acc_prof_info profile = {.event_type = event, .device_type = acc_device_nvidia};
	acc_event_info info = {.data_event = {event, sizeof info.data_event, .bytes = 800}};
	if (callbacks[event])
		callbacks[event](&profile, &info, &(acc_api_info){0});
}

void GOACC_parallel_keyed(void)
{
	static const acc_event_t events[] = {acc_ev_compute_construct_start,
	                                     acc_ev_enter_data_start,
	                                     acc_ev_alloc,
	                                     acc_ev_enqueue_upload_start,
	                                     acc_ev_enqueue_upload_end,
	                                     acc_ev_enter_data_end,
	                                     acc_ev_enqueue_launch_start,
	                                     acc_ev_enqueue_launch_end,
	                                     acc_ev_wait_start,
	                                     acc_ev_wait_end,
	                                     acc_ev_exit_data_start,
	                                     acc_ev_enqueue_download_start,
	                                     acc_ev_enqueue_download_end,
	                                     acc_ev_free,
	                                     acc_ev_exit_data_end,
	                                     acc_ev_compute_construct_end};
	for (unsigned i = 0; i < sizeof events / sizeof *events; i++)
		report(events[i]);
}
#endif
