add_library(settings OBJECT ranges.c sampling.c settings.c units.c)
