/* dispatch.h: the two tables of OpenCL functions: those that we call, and those that the loader calls. */
#ifndef RUNTIME_DEVICES_OPENCL_DISPATCH_H
#define RUNTIME_DEVICES_OPENCL_DISPATCH_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

/* The next layer, or the driver. Calls through it are not recorded. */
extern const cl_icd_dispatch *driver;

/* The calls that this layer takes; the loader sends the others past it. */
extern const cl_icd_dispatch wrappers;

#endif
