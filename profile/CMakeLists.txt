# Plain C, as it is also linked into users' programs. It needs the settings library for its units.
add_library(profile OBJECT label.c listing.c map.c memory.c profile.c row.c table.c text.c)

# Profile mode's files. It also needs the writer.
add_library(profile_files OBJECT files.c)
target_include_directories(profile_files PRIVATE ${DEFLATE_INCLUDE_DIR})
