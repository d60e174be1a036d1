/* units.h: sizes and times as people write them. Independent of the locale. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

#define UNITS_SIZE_FORMS "a number and B, kB, MB, GB or TB (KiB, MiB, ... for powers of 1024), such as 2MB"
#define UNITS_TIME_FORMS "a number and ns, us, ms, s, min or h, such as 1.5ms"

/* Each returns false, and leaves the result alone, unless all of `text` has one of the forms above. 0 needs no unit. */
bool units_parse_size(const char *text, uint64_t *bytes);
bool units_parse_time(const char *text, uint64_t *ns);

/* Three significant digits: "41.2 MB", "1.50 s". */
struct text_number units_size(uint64_t bytes);
struct text_number units_time(uint64_t ns);

#endif
