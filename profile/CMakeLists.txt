# Plain C, as it is also linked into users' programs. It needs the settings library for its units.
add_library(profile OBJECT label.c listing.c map.c profile.c row.c table.c text.c)
