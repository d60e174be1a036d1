#include "analyzer/viewer/http/question.h"

struct parameters {
	parameter_getter *get;
	void *context;
	const char *wrong; /* the first one that is */
};

enum question_kind question_find_kind(const char *name)
{
	static const char *const names[QUESTION_KINDS] = {[ASK_PAGE] = "",
	                                                  [ASK_VERDICT] = "verdict",
	                                                  [ASK_SUMMARY] = "summary",
	                                                  [ASK_PICTURE] = "picture",
	                                                  [ASK_AT] = "at"};
	enum question_kind kind = 0;
	while (kind < QUESTION_KINDS && !g_str_equal(name, names[kind]))
		kind++;
	return kind;
}

static uint64_t take_number(struct parameters *parameters, const char *name, uint64_t least, uint64_t most)
{
	const char *text = parameters->get(parameters->context, name);
	guint64 number = least;
	if (!(text && least <= most && g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL)) &&
	    !parameters->wrong)
		parameters->wrong = name;
	return number;
}

static bool take_flag(struct parameters *parameters, const char *name)
{
	return parameters->get(parameters->context, name) && take_number(parameters, name, 0, 1);
}

const char *question_parse(struct page_question *question, const struct viewer *viewer, parameter_getter *get,
                           void *context)
{
	const struct trace *trace = viewer_trace(viewer);
	struct parameters parameters = {get, context, NULL};
	struct picture_request *request = &question->picture;
	if (question->kind == ASK_SUMMARY || question->kind == ASK_PICTURE) {
		request->window.from = take_number(&parameters, "from", 0, MAX(trace->duration, 1) - 1);
		request->window.to = take_number(&parameters, "to", request->window.from + 1, 2 * TRACE_MAX_TIME);
	}
	if (question->kind != ASK_PICTURE && question->kind != ASK_AT)
		return parameters.wrong;

	const char *view = get(context, "view");
	request->configured = view ? viewer_find_configured(viewer, view) : NULL;
	if (!view || !view_parse(request->configured ? "states" : view, &request->view) ||
	    request->view.row >= trace->row_count)
		return "view";
	bool is_stack = request->view.kind == VIEW_STACK;
	if (question->kind == ASK_AT) {
		request->rows = (struct row_range){
			is_stack ? 0 : (uint32_t)take_number(&parameters, "row", 0, trace->row_count - 1), 1};
		request->window.from = take_number(&parameters, "time", 0, TRACE_MAX_TIME);
		request->most_lanes = 1;
		return parameters.wrong;
	}

	uint32_t rows = is_stack ? VIEW_STACK_DEPTH : trace->row_count;
	request->rows.first = (uint32_t)take_number(&parameters, "firstRow", 0, rows - 1);
	request->rows.count = (uint32_t)take_number(&parameters, "rows", 1, rows - request->rows.first);
	request->columns = (uint32_t)take_number(&parameters, "columns", 1, GRID_MAX_CELLS);
	uint64_t lanes = take_number(&parameters, "lanes", 1, UINT32_MAX);
	request->most_lanes = (uint32_t)MIN(lanes, VIEWER_MAX_LANES);
	request->is_quick = take_flag(&parameters, "quick");
	request->has_messages = take_flag(&parameters, "messages");
	return parameters.wrong;
}
