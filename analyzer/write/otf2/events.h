/* events.h: writes a row's steps as the events of its location. */
#ifndef ANALYZER_WRITE_OTF2_EVENTS_H
#define ANALYZER_WRITE_OTF2_EVENTS_H

#include "analyzer/write/otf2/definitions.h"
#include "analyzer/write/otf2/steps.h"

/* Writes all rows, and notes each one's number of events. */
void archive_events_write(struct archive_definitions *definitions, struct steps *steps, OTF2_Archive *archive);

#endif
