/* description.h: a region's string: OPARI2's "LENGTH*key=value*...**", or a plain name. Allocates nothing. */
#ifndef RUNTIME_CORE_CODE_DESCRIPTION_H
#define RUNTIME_CORE_CODE_DESCRIPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { DESCRIPTION_NAME_BYTES = 1024, DESCRIPTION_FILE_BYTES = 2048 };

/* Longer texts are cut. */
struct region_description {
	char type[32];                     /* regionType */
	char name[DESCRIPTION_NAME_BYTES]; /* of the user region, or of the function around a construct */
	char critical_name[256];
	char file[DESCRIPTION_FILE_BYTES];
	uint32_t line;
};

/* `length` is Fortran's, or SIZE_MAX for a C string. Returns NULL, or what is wrong with the string; the description
 * is then that of a plain name. */
const char *description_parse(struct region_description *description, const char *text, size_t length);

#endif
