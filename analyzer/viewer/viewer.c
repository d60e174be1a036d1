#include "analyzer/viewer/viewer.h"

#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "analyzer/report/page.h"
#include "analyzer/report/summary.h"
#include "analyzer/report/verdict.h"
#include "analyzer/viewer/lookup.h"
#include "analyzer/viewer/picture.h"
#include "analyzer/viewer/pyramid_builder.h"
#include "tools-common/nameless.h"

#define INDEX_SHARE 0.0195
enum { PRIVATE_INDEXES = 8, LEAST_PRIVATE_BYTES = 64 << 20, BACKGROUND_NICENESS = 10 };

/* A private index is made for a picture that would cost both this many steps and this part of a whole pass. */
enum { SLOW_STEPS = 4 * QUICK_STEPS, WORTHWHILE_PART = 8 };

struct private_index {
	struct pyramid_shape shape;
	int fd;        /* the file is empty until the index is needed */
	uint64_t used; /* the number of the last question that had it; 0 if there is no file */
};

struct viewer {
	struct trace *trace;
	struct sources *sources;
	struct cfg_views configured;
	struct pyramid pyramid; /* of the trace's own index */
	struct private_index privates[PRIVATE_INDEXES];
	uint64_t questions;
	int lock; /* a file that is locked while a private index is made */
};

static void make_index(struct trace *trace)
{
	static const char *const names[PYRAMID_MAX_VIEWS] = {"states", "mpi", "code", "openmp", "calls", "samples"};
	struct pyramid_shape shape = {
		.lanes = lanes_for_rows((struct row_range){0, trace->row_count}, VIEWER_MAX_LANES)};
	for (struct view_options view;
	     shape.view_count < PYRAMID_MAX_VIEWS && view_parse(names[shape.view_count], &view);)
		shape.views[shape.view_count++] = (struct pyramid_view){view.kind, view.type, view.row};

	struct index_extension builder = pyramid_builder_new(&shape, INDEX_SHARE);
	g_clear_pointer(&trace->index, index_free);
	if (index_is_worthwhile(trace))
		indexer_make(trace, &builder);
	if (!trace->index || trace->index->file.has_failed) {
		g_clear_pointer(&trace->index, index_free);
		trace->index = indexer_make_private(trace, &builder, nameless_open());
	}
	pyramid_builder_free(&builder);
}

struct viewer *viewer_new(struct trace *trace, struct sources *sources, char *const *configurations)
{
	struct viewer *viewer = g_new(struct viewer, 1);
	*viewer = (struct viewer){trace, sources, cfg_views_read(configurations, trace), .lock = nameless_open()};
	if (index_is_worthwhile(trace))
		index_open(trace);
	if (!trace->index || !pyramid_load(&viewer->pyramid, trace->index)) {
		pyramid_clear(&viewer->pyramid);
		make_index(trace);
		pyramid_load(&viewer->pyramid, trace->index);
	}
	cfg_views_evaluate(&viewer->configured, trace);
	malloc_trim(0); /* else every question's process would start with the pages that those passes have freed */
	return viewer;
}

const struct trace *viewer_trace(const struct viewer *viewer)
{
	return viewer->trace;
}

const struct cfg_view *viewer_find_configured(const struct viewer *viewer, const char *name)
{
	ARRAY_EACH (view, viewer->configured.views)
		if (g_str_equal(name, view->name))
			return view;
	return NULL;
}

void viewer_free(struct viewer *viewer)
{
	for (size_t i = 0; i < PRIVATE_INDEXES; i++)
		if (viewer->privates[i].used)
			close(viewer->privates[i].fd);
	if (viewer->lock >= 0)
		close(viewer->lock);
	pyramid_clear(&viewer->pyramid);
	cfg_views_clear(&viewer->configured);
	g_free(viewer);
}

/* Has the picture's lanes and those around them, so that it serves for a while as the rows are scrolled. */
static struct pyramid_shape private_shape(const struct trace *trace, const struct picture_request *request)
{
	const struct view_options *view = &request->view;
	struct row_range all = {0, view->kind == VIEW_STACK ? VIEW_STACK_DEPTH : trace->row_count};
	struct lane_range wanted = lanes_for_rows(request->rows, request->most_lanes);
	struct lane_range lanes = lanes_of_shift(all, all.count > VIEWER_MAX_LANES ? wanted.shift : 0);
	if (lanes.count > VIEWER_MAX_LANES) {
		uint32_t half = MAX(1U << g_bit_storage(wanted.count - 1), VIEWER_MAX_LANES / 4);
		lanes.first = wanted.first / half * half;
		lanes.count = MIN(2 * half, lanes.count - lanes.first);
	}
	return (struct pyramid_shape){lanes, 1, {{view->kind, view->type, view->row}}};
}

static bool is_made(const struct private_index *private)
{
	return private->used && lseek(private->fd, 0, SEEK_END) > 0;
}

/* A lookup needs only the checkpoints. */
static bool serves(const struct private_index *private, const struct page_question *question,
                   const struct pyramid_shape *shape)
{
	return private->used && pyramid_find_view(&private->shape, &question->picture.view) >= 0 &&
	       ((question->kind == ASK_AT && is_made(private)) ||
	        !memcmp(&private->shape.lanes, &shape->lanes, sizeof shape->lanes));
}

void viewer_prepare(struct viewer *viewer, struct page_question *question)
{
	if (question->kind != ASK_PICTURE && question->kind != ASK_AT)
		return;
	struct pyramid_shape shape = private_shape(viewer->trace, &question->picture);
	struct private_index *spare = viewer->privates;
	for (struct private_index *private = spare; private < viewer->privates + PRIVATE_INDEXES; private ++) {
		if (serves(private, question, &shape))
			question->private = private;
		if (is_made(private) != is_made(spare) ? is_made(spare) : private->used < spare->used)
			spare = private;
	}
	int fd = question->private ? -1 : nameless_open();
	if (fd >= 0) {
		if (spare->used)
			close(spare->fd);
		*(question->private = spare) = (struct private_index){shape, .fd = fd};
	}
	if (question->private)
		question->private->used = ++viewer->questions;
}

static struct trace_index *open_private(struct viewer *viewer, const struct page_question *question)
{
	return question->private ? index_open_private(viewer->trace, dup(question->private->fd)) : NULL;
}

/* One index is made at a time. It is finished even if its question is cancelled, since the next will likely need it. */
static struct trace_index *make_private(struct viewer *viewer, const struct page_question *question)
{
	struct trace *trace = viewer->trace;
	bool is_locked = lockf(viewer->lock, F_LOCK, 0) == 0;
	struct trace_index *index = open_private(viewer, question);
	sigset_t cancel, usual;
	sigemptyset(&cancel);
	sigaddset(&cancel, VIEWER_CANCEL);
	pthread_sigmask(SIG_BLOCK, &cancel, &usual);
	if (!index) {
		struct pyramid_shape shape =
			question->private ? question->private->shape : private_shape(trace, &question->picture);
		struct index_extension builder = pyramid_builder_new(
			&shape, MAX(INDEX_SHARE, LEAST_PRIVATE_BYTES / (double)trace->status.st_size));
		index = indexer_make_private(
			trace, &builder, question->private && is_locked ? dup(question->private->fd) : nameless_open());
		pyramid_builder_free(&builder);
	}
	if (is_locked && lockf(viewer->lock, F_ULOCK, 0) != 0)
		g_error("a lock cannot be released");
	pthread_sigmask(SIG_SETMASK, &usual, NULL);
	return index;
}

/* Whether the checkpoints of the trace's own index have the view's open frames. */
static bool has_frames(const struct viewer *viewer, const struct view_options *view)
{
	return view->kind != VIEW_TYPE || checkpoint_interest(NULL, view->type, false) ||
	       pyramid_find_view(&viewer->pyramid.shape, view) >= 0;
}

static bool needs_private(struct viewer *viewer, const struct picture_request *request)
{
	if (request->view.kind == VIEW_COUNTER || !has_frames(viewer, &request->view))
		return true;
	const struct trace_index *index = viewer->trace->index;
	struct picture_plan plan = plan_make(&viewer->pyramid, request, false);
	g_free(plan.parts.items);
	return !request->is_quick &&
	       plan.cost > MAX(SLOW_STEPS * index_step(),
	                       plan_cost(index, 0, index->checkpoints.count - 1) / WORTHWHILE_PART);
}

static void answer_picture(struct viewer *viewer, const struct page_question *question, FILE *file)
{
	const struct picture_request *request = &question->picture;
	struct trace_index *index = open_private(viewer, question);
	if (!index && !needs_private(viewer, request)) {
		picture_write(&viewer->pyramid, request, file);
	} else if (!index && request->is_quick) {
		picture_write_none(request, file);
	} else {
		struct pyramid pyramid;
		pyramid_load(&pyramid, index ? index : make_private(viewer, question));
		picture_write(&pyramid, request, file);
	}
}

static void answer_lookup(struct viewer *viewer, const struct page_question *question, FILE *file)
{
	const struct picture_request *request = &question->picture;
	if (request->configured) {
		lookup_write_configured(request->configured, request->rows.first, request->window.from, file);
		return;
	}
	const struct trace_index *index =
		has_frames(viewer, &request->view) ? viewer->trace->index : open_private(viewer, question);
	lookup_write(index ? index : make_private(viewer, question), &request->view,
	             request->view.kind == VIEW_STACK ? request->view.row : request->rows.first, request->window.from,
	             file);
}

static void write_page(const struct viewer *viewer, FILE *file)
{
	g_autoptr(GArray) views = g_array_new(FALSE, FALSE, sizeof(struct page_view));
	ARRAY_EACH (view, viewer->configured.views) {
		struct page_view described = {view->name, view->window->name, view->labels};
		g_array_append_val(views, described);
	}
	page_write_served(viewer->trace, views, file);
}

static void check_trace(const struct trace *trace)
{
	if (!index_trace_is_unchanged(trace))
		tool_exit(EXIT_FAILURE, "%s has changed or is gone; start traceprv view again.", trace->path);
}

void viewer_answer(struct viewer *viewer, const struct page_question *question, FILE *file)
{
	struct trace *trace = viewer->trace;
	check_trace(trace);
	/* Pictures come before the tables. */
	if (question->kind == ASK_VERDICT || question->kind == ASK_SUMMARY)
		setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + BACKGROUND_NICENESS);
	switch (question->kind) {
	case ASK_PAGE:
		write_page(viewer, file);
		break;
	case ASK_VERDICT:
		verdict_write(trace, viewer->sources, true, file);
		break;
	case ASK_SUMMARY:
		trace->window = question->picture.window;
		trace->window.to = trace->window.to < trace->duration ? trace->window.to : UINT64_MAX;
		summary_analyse(trace, file);
		break;
	case ASK_PICTURE:
		answer_picture(viewer, question, file);
		break;
	default:
		answer_lookup(viewer, question, file);
	}
	check_trace(trace);
}
