/* Preloaded, it lets PAPI count the kernel's events on any CPU, with or without hardware counters. PAPI wants exactly
 * one core PMU, so the kernel's generic one takes the place of the CPU's. */
#include <dlfcn.h>
#include <perfmon/pfmlib.h>

pfm_err_t pfm_get_pmu_info(pfm_pmu_t pmu, pfm_pmu_info_t *info)
{
	__typeof__(pfm_get_pmu_info) *ask = (__typeof__(ask))dlsym(RTLD_NEXT, "pfm_get_pmu_info");
	pfm_err_t result = ask(pmu, info);
	if (result == PFM_SUCCESS && pmu == PFM_PMU_PERF_EVENT) {
		info->type = PFM_PMU_TYPE_CORE;
		info->num_cntrs = 8;
	} else if (result == PFM_SUCCESS && info->type == PFM_PMU_TYPE_CORE) {
		info->is_present = 0;
	}
	return result;
}
