#include "runtime/java/names.h"

#include <stdio.h>

static void release(jvmtiEnv *jvmti, void *memory)
{
	(*jvmti)->Deallocate(jvmti, memory);
}

void names_copy(char name[NAME_BYTES], const char *text)
{
	enum { PAIR_BYTES = 6 };
	char *end = name;
	for (const unsigned char *at = (const void *)(text ? text : "?");
	     *at && end < name + NAME_BYTES - PAIR_BYTES;) {
		if (at[0] != 0xed || (at[1] & 0xf0) != 0xa0 || at[3] != 0xed || (at[4] & 0xf0) != 0xb0) {
			*end++ = (char)*at++;
			continue;
		}
		int code = 0x10000 + ((at[1] & 0xf) << 16 | (at[2] & 0x3f) << 10 | (at[4] & 0xf) << 6 | (at[5] & 0x3f));
		*end++ = (char)(0xf0 | code >> 18);
		for (int shift = 12; shift >= 0; shift -= 6)
			*end++ = (char)(0x80 | (code >> shift & 0x3f));
		at += PAIR_BYTES;
	}
	*end = '\0';
}

void names_of_class(jvmtiEnv *jvmti, jclass class, char name[NAME_BYTES])
{
	char *signature = NULL; /* as Ljava/util/Map$Entry; */
	(*jvmti)->GetClassSignature(jvmti, class, &signature, NULL);
	names_copy(name, signature && *signature == 'L' ? signature + 1 : signature);
	release(jvmti, signature);
	name[strcspn(name, ";")] = '\0';
	for (char *slash = name; (slash = strchr(slash, '/'));)
		*slash = '.';
}

/* 0 if it is not known. */
static jint line_at(jvmtiEnv *jvmti, jmethodID method, jlocation location)
{
	jint count = 0;
	jvmtiLineNumberEntry *table = NULL, nearest = {-1, 0};
	(*jvmti)->GetLineNumberTable(jvmti, method, &count, &table);
	for (jint i = 0; i < count; i++)
		if (table[i].start_location <= location && table[i].start_location > nearest.start_location)
			nearest = table[i];
	release(jvmti, table);
	return nearest.line_number;
}

void names_of_place(jvmtiEnv *jvmti, char name[NAME_BYTES])
{
	jmethodID method;
	jlocation location;
	jclass class;
	names_copy(name, NULL);
	if ((*jvmti)->GetFrameLocation(jvmti, NULL, 0, &method, &location) != JVMTI_ERROR_NONE ||
	    (*jvmti)->GetMethodDeclaringClass(jvmti, method, &class) != JVMTI_ERROR_NONE)
		return;
	char *method_name = NULL, *file = NULL, place[3 * NAME_BYTES];
	names_of_class(jvmti, class, name);
	(*jvmti)->GetMethodName(jvmti, method, &method_name, NULL, NULL);
	(*jvmti)->GetSourceFileName(jvmti, class, &file);
	/* A waiting thread may be shown one past its monitorenter, which would be the block's first line. */
	jint line = line_at(jvmti, method, location > 0 ? location - 1 : 0);
	snprintf(place, sizeof place, file && line ? "%s.%s (%s:%d)" : "%s.%s", name, method_name ? method_name : "?",
	         file, line);
	names_copy(name, place);
	release(jvmti, method_name);
	release(jvmti, file);
}
