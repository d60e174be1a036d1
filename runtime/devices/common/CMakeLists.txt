add_library(device OBJECT device_clock.c device_place.c device_queue.c)
