/* viewer.h: the questions that the page asks about a trace, and the indexes that answer them.
 *
 * The trace's own index has the named views, in at most VIEWER_MAX_LANES lanes. Any other view, or a closer look at
 * many rows, gets a private index in a temporary file when reading the records would take too long. */
#ifndef ANALYZER_VIEWER_VIEWER_H
#define ANALYZER_VIEWER_VIEWER_H

#include "analyzer/report/sources.h"
#include "analyzer/viewer/plan.h"

enum { VIEWER_MAX_LANES = 512 };

enum question_kind { ASK_PAGE, ASK_VERDICT, ASK_SUMMARY, ASK_PICTURE, ASK_AT, QUESTION_KINDS };

struct page_question {
	enum question_kind kind;
	struct picture_request picture; /* a summary has only the window; a lookup has the view, one row and `from` */
	struct private_index *private;  /* NULL if there can be none; lasts until the next question is prepared */
};

/* Opens the trace's index, or makes it, and evaluates the configurations: see cfg_views_read. */
struct viewer *viewer_new(struct trace *trace, struct sources *sources, char *const *configurations);
void viewer_free(struct viewer *viewer);

const struct trace *viewer_trace(const struct viewer *viewer);

/* NULL unless the name is that of a configuration's view. */
const struct cfg_view *viewer_find_configured(const struct viewer *viewer, const char *name);

/* Call for each question before the process that answers it is forked. */
void viewer_prepare(struct viewer *viewer, struct page_question *question);

/* Call in a process of its own, which may exit. While it makes an index, that process blocks VIEWER_CANCEL. */
void viewer_answer(struct viewer *viewer, const struct page_question *question, FILE *file);

#define VIEWER_CANCEL SIGUSR1

#endif
