add_library(settings OBJECT ranges.c settings.c units.c)
