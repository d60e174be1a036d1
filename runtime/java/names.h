/* names.h: the JVM's names as labels. Each function leaves "?" where the JVM does not tell. */
#ifndef RUNTIME_JAVA_NAMES_H
#define RUNTIME_JAVA_NAMES_H

#include <jvmti.h>

#include "runtime/common/name.h"

/* From the JVM's form of UTF-8, in which a character beyond U+FFFF is two surrogates. */
void names_copy(char name[NAME_BYTES], const char *text);

/* As java.util.Map$Entry. */
void names_of_class(jvmtiEnv *jvmti, jclass class, char name[NAME_BYTES]);

/* Where the calling thread is, as Bank.transfer (Bank.java:12). */
void names_of_place(jvmtiEnv *jvmti, char name[NAME_BYTES]);

#endif
