/* devices.h: the accelerators of a trace, and how long they are busy. A device has one row for each queue or stream. */
#ifndef ANALYZER_ANALYSES_DEVICES_H
#define ANALYZER_ANALYSES_DEVICES_H

#include <string.h>

#include "analyzer/model/model.h"

/* A row's name is its device's name, a dot, and the name of the queue. */
static inline int devices_name_length(const struct trace_row *row)
{
	return (int)strcspn(row->name, ".");
}

/* Returns each device row's number, which the model owns. Numbers count from 0, and each task has devices of its own. */
const uint32_t *devices_number(struct model *model, uint32_t *count);

/* Times in which any queue of a device works. */
struct device_times {
	uint32_t count;
	double kernels, most_kernels; /* of all devices, and of the one that has most */
	double busiest;               /* the most time of any device in kernels and transfers */
};

/* The model owns the result, which is complete when the model has finished. */
const struct device_times *devices_attach(struct model *model);

#endif
