add_library(settings OBJECT settings.c units.c)
