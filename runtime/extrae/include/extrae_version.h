/* extrae_version.h: the release of Extrae whose user interface Tracecc follows. */
#ifndef TRACECC_EXTRAE_VERSION_H
#define TRACECC_EXTRAE_VERSION_H

#define EXTRAE_VERSION_NUMBER(major, minor, revision) ((major) << 16 | (minor) << 8 | (revision))
#define EXTRAE_VERSION_MAJOR(number) ((number) >> 16 & 0xff)
#define EXTRAE_VERSION_MINOR(number) ((number) >> 8 & 0xff)
#define EXTRAE_VERSION_REVISION(number) ((number)&0xff)

#define EXTRAE_MAJOR 5
#define EXTRAE_MINOR 1
#define EXTRAE_MICRO 2
#define EXTRAE_VERSION EXTRAE_VERSION_NUMBER(EXTRAE_MAJOR, EXTRAE_MINOR, EXTRAE_MICRO)

#endif
