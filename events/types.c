#include "events/types.h"

#include <stddef.h>

const struct known_type *known_type(uint32_t number)
{
	static const struct known_type types[] = {
#define EVENT_TYPE(name, ...) {__VA_ARGS__},
#include "events/types.def"
#undef EVENT_TYPE
		{0}};
	const struct known_type *type = types;
	while (type->number && type->number != number)
		type++;
	return type;
}
