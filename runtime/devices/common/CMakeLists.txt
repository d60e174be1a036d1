add_library(device OBJECT device_clock.c device_queue.c)
