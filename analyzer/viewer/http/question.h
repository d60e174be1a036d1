/* question.h: from the path and parameters of a request to a question. */
#ifndef ANALYZER_VIEWER_QUESTION_H
#define ANALYZER_VIEWER_QUESTION_H

#include "analyzer/viewer/viewer.h"

/* QUESTION_KINDS if there is none of that name. */
enum question_kind question_find_kind(const char *name);

/* Returns a parameter's text, or NULL. */
typedef const char *parameter_getter(void *context, const char *name);

/* Fills a question that has its kind. Returns the name of a parameter that is missing or wrong, or NULL. */
const char *question_parse(struct page_question *question, const struct viewer *viewer, parameter_getter *get,
                           void *context);

#endif
