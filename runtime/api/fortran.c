/* fortran.c: the routines of tracecc.F90 that take arguments. */
#include "runtime/api/include/tracecc.h"
#include "runtime/common/name.h"
#include "runtime/core/api.h"

PUBLIC void tracecc_begin_(const char *name, size_t length)
{
	char copy[NAME_BYTES];
	tracecc_begin_at(name_from_fortran(copy, name, length), NULL, 0);
}

PUBLIC void tracecc_end_(const char *name, size_t length)
{
	char copy[NAME_BYTES];
	tracecc_end(name_from_fortran(copy, name, length));
}

/* Goes through a longer buffer, since the null byte would take the last character of a path that just fits. */
PUBLIC void tracecc_call_path_(char *path, size_t size)
{
	char whole[size + 1];
	size_t length = tracecc_call_path(whole, sizeof whole);
	memset(path, ' ', size);
	memcpy(path, whole, length < size ? length : size);
}

#define WITH_TYPE(bytes, type_kind)                                                                        \
	PUBLIC void tracecc_label_type_##bytes##_(const type_kind *type, const char *label, size_t length) \
	{                                                                                                  \
		char copy[NAME_BYTES];                                                                     \
		tracecc_label_type((uint32_t)*type, name_from_fortran(copy, label, length));               \
	}

#define WITH_VALUE(bytes, type_kind, value_kind)                                                                      \
	PUBLIC void tracecc_event_##bytes##_(const type_kind *type, const value_kind *value)                          \
	{                                                                                                             \
		tracecc_event((uint32_t)*type, *value);                                                               \
	}                                                                                                             \
	PUBLIC void tracecc_label_value_##bytes##_(const type_kind *type, const value_kind *value, const char *label, \
	                                           size_t length)                                                     \
	{                                                                                                             \
		char copy[NAME_BYTES];                                                                                \
		tracecc_label_value((uint32_t)*type, *value, name_from_fortran(copy, label, length));                 \
	}

WITH_TYPE(4, int32_t)
WITH_TYPE(8, int64_t)
WITH_VALUE(44, int32_t, int32_t)
WITH_VALUE(48, int32_t, int64_t)
WITH_VALUE(84, int64_t, int32_t)
WITH_VALUE(88, int64_t, int64_t)
