#include "runtime/core/code/region.h"

#include "runtime/core/run/say.h"

void region_describe(struct region_description *description, const char *text, size_t length)
{
	const char *fault = description_parse(description, text, length);
	if (fault)
		say_once("region string",
		         "the region string \"%.*s\" is malformed: %s. The region is traced without its source line.",
		         text ? (int)strnlen(text, length < 200 ? length : 200) : 0, text ? text : "", fault);
}

uint32_t region_define_named(const char *text, size_t length)
{
	struct region_description description;
	region_describe(&description, text, length);
	return definition_id(&(struct definition){.type = TYPE_USER_FUNCTION,
	                                          .label = description.name,
	                                          .file = description.file,
	                                          .line = description.line});
}
