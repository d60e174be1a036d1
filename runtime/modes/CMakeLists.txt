# Part of the core.
add_library(modes OBJECT bursts.c digest.c process_profile.c profile_job.c profiler.c)
