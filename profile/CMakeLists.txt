# Plain C, as it is also linked into users' programs. It needs the settings library for its units.
add_library(profile OBJECT table.c text.c)
