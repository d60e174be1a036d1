/* profile_json.h: reads the JSON that profile mode and `traceprv profile` write. */
#ifndef ANALYZER_ANALYSES_COMPARE_PROFILE_JSON_H
#define ANALYZER_ANALYSES_COMPARE_PROFILE_JSON_H

#include "analyzer/analyses/compare/run.h"

/* Fills in a run from run_new. False after saying what is wrong. */
bool profile_json_read(const char *text, size_t size, bool whole, struct compared_run *run);

#endif
