/* device_place.h: which of a node's accelerators a process's device is. Each process numbers only those that it may use. */
#ifndef RUNTIME_DEVICES_COMMON_DEVICE_PLACE_H
#define RUNTIME_DEVICES_COMMON_DEVICE_PLACE_H

#include <stdint.h>

/* The device's number among those in a driver's folder of sysfs, from 1 in the order of their PCI addresses; 0 if it is
 * not there. `address` has the form 0000:3B:00.0. */
uint32_t device_place(const char *folder, const char *address);

#endif
