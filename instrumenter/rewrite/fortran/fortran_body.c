#include "instrumenter/rewrite/fortran/fortran_body.h"

#include "instrumenter/rewrite/fortran/fortran_syntax.h"
#include "tools-common/intern.h"

enum open_block_kind { FRAME_DO, FRAME_BLOCK, FRAME_NAMED, FRAME_CONSTRUCT };

struct open_block {
	enum open_block_kind kind;
	const char *name;
	unsigned label; /* of the statement that ends a DO */
	struct extent label_range;
	GArray *jumps;          /* the EXITs and CYCLEs that await its end */
	struct hook_site *site; /* the innermost construct, which may be this block */
	bool is_empty;          /* a construct in which nothing stands yet */
	bool ends_with_next;    /* a construct that consists of just one DO or BLOCK */
};

struct fortran_body {
	struct source_file *source;
	struct routine *routine;
	GArray *frames;
	GHashTable *labels; /* to positions */
	guint first_jump;
	struct hook_site *just_ended; /* a construct whose optional end directive may come next */
	GError **error;
};

struct fortran_body *fortran_body_new(struct source_file *source, struct routine *routine, GError **error)
{
	struct fortran_body *body = g_new(struct fortran_body, 1);
	*body = (struct fortran_body){source, routine, .first_jump = source->jumps->len, .error = error};
	body->frames = g_array_new(false, false, sizeof(struct open_block));
	body->labels = g_hash_table_new(NULL, NULL);
	return body;
}

/* Returns the open block that is `below` levels under the innermost one, or NULL. */
static struct open_block *frame_at(const struct fortran_body *body, guint below)
{
	return below < body->frames->len
	               ? &g_array_index(body->frames, struct open_block, body->frames->len - 1 - below)
	               : NULL;
}

static struct hook_site *construct_of(const struct fortran_body *body)
{
	return frame_at(body, 0) ? frame_at(body, 0)->site : NULL;
}

static int depth_of(const struct fortran_body *body)
{
	return (int)body->frames->len + 2;
}

static void push(struct fortran_body *body, struct open_block frame)
{
	frame.site = frame.site ?: construct_of(body);
	frame.jumps = g_array_new(false, false, sizeof(guint));
	g_array_append_val(body->frames, frame);
}

static struct jump *jump_at(const struct fortran_body *body, guint index)
{
	return &g_array_index(body->source->jumps, struct jump, index);
}

static void pop(struct fortran_body *body, struct extent end)
{
	struct open_block *frame = frame_at(body, 0);
	VALUES_FOR_EACH (guint, index, frame->jumps)
		jump_at(body, *index)->destination = end.begin;
	if (frame->site && frame->kind == FRAME_CONSTRUCT) {
		frame->site->tail = end;
		frame->site->uses.end = body->source->called_names->len;
	}
	g_array_unref(frame->jumps);
	g_array_set_size(body->frames, body->frames->len - 1);
}

static void end_without_directive(struct fortran_body *body, size_t position)
{
	body->just_ended = construct_of(body);
	pop(body, (struct extent){position, position});
}

/* Ends a DO, a BLOCK or a named construct, and the OpenMP construct that it completes. */
static void end_frame(struct fortran_body *body, const struct statement *statement)
{
	pop(body, statement->range);
	while (frame_at(body, 0) && frame_at(body, 0)->ends_with_next)
		end_without_directive(body, statement->range.end);
}

static struct hook_site *add_site(struct fortran_body *body, struct directive *directive, struct extent head)
{
	struct hook_site *site = source_add_site(body->source, directive, head, construct_of(body), body->routine);
	site->depth = depth_of(body);
	site->uses.begin = site->uses.end = body->source->called_names->len;
	return site;
}

static bool is_in(const struct fortran_body *body, enum leaf leaf)
{
	const struct open_block *top = frame_at(body, 0);
	return top && top->kind == FRAME_CONSTRUCT && directive_has(top->site->directive, leaf);
}

/* Call before anything that is not a SECTION or an end directive. */
static void fill_construct(struct fortran_body *body, size_t position, bool is_block)
{
	body->just_ended = NULL;
	if (is_in(body, LEAF_SECTIONS))
		push(body, (struct open_block){FRAME_CONSTRUCT,
		                               .site = add_site(body, directive_parse("section", false, true),
		                                                (struct extent){position, position})});
	struct open_block *top = frame_at(body, 0);
	if (!top)
		return;
	if (top->is_empty && is_block && top->site->directive->shape == SHAPE_BLOCK &&
	    !(top->site->directive->traits & OPENACC))
		top->ends_with_next = true;
	top->is_empty = false;
}

static bool same_construct(const struct hook_site *site, const struct directive *end)
{
	const struct directive *begin = site ? site->directive : NULL;
	for (unsigned i = 0; begin && i < end->length; i++)
		if (i >= begin->length || !g_str_equal(leaves[begin->leaves[i]].name, leaves[end->leaves[i]].name))
			return false;
	return begin && begin->length == end->length;
}

static void add_end_directive(struct fortran_body *body, struct extent range, struct directive *directive)
{
	struct hook_site *site = g_steal_pointer(&body->just_ended);
	if (!same_construct(site, directive)) {
		if (is_in(body, LEAF_SECTION))
			pop(body, (struct extent){range.begin, range.begin});
		site = construct_of(body);
		if (!same_construct(site, directive) || frame_at(body, 0)->kind != FRAME_CONSTRUCT) {
			source_fail(body->source, range.begin, body->error, "the end directive matches no construct");
			directive_free(directive);
			return;
		}
		pop(body, range);
	}
	site->tail = range;
	site->end_directive = directive;
}

void fortran_body_add_directive(struct fortran_body *body, const struct statement *statement,
                                struct directive *directive)
{
	struct extent range = statement->range;
	if (directive->is_end) {
		add_end_directive(body, range, directive);
		return;
	}
	if (directive->shape != SHAPE_SECTION)
		fill_construct(body, range.begin, false);
	else if (is_in(body, LEAF_SECTION))
		pop(body, (struct extent){range.begin, range.begin});
	struct hook_site *site = add_site(body, directive, range);

	if (directive->shape != SHAPE_STANDALONE)
		push(body, (struct open_block){FRAME_CONSTRUCT, .site = site, .is_empty = true,
		                               .ends_with_next = directive->shape == SHAPE_LOOP});
}

void fortran_body_end_transformation(struct fortran_body *body, const struct statement *statement)
{
	if (body->just_ended)
		body->just_ended->tail = (struct extent){statement->range.end, statement->range.end};
}

static void scan_names(struct fortran_body *body, const struct statement *statement, const char *action)
{
	const char *callee = fortran_after(action, "call");
	for (const char *at = statement->text->str, *end; *at; at = MAX(end, at + 1)) {
		at = callee && *callee && at == action ? callee : at;
		end = fortran_skip_name(at);
		const char *hook = *end == '(' && (at == statement->text->str || at[-1] != '%')
		                           ? site_lock_hook(at, (size_t)(end - at))
		                           : NULL;
		if (at == callee)
			g_ptr_array_add(body->routine->callees, (void *)intern_span(at, end));
		/* Our hooks have no interface, so they take no keyword argument. */
		if (hook && body->source->kind.openmp && *fortran_skip_name(end + 1) != '=')
			add_site(body, NULL, statement_range(statement, at, end))->lock_hook = hook;
		if (end > at && (at == callee || *end == '(') && body->source->has_device_code)
			g_ptr_array_add(body->source->called_names, (void *)intern_span(at, end));
	}
}

static struct jump *add_jump(struct fortran_body *body, const struct statement *statement, const char *action)
{
	size_t begin = statement_range(statement, action, action + 1).begin;
	struct jump jump = {
		{begin, statement->range.end}, SIZE_MAX, depth_of(body), body->routine, body->source->sites->len};
	if (action > statement->text->str)
		jump.condition_end = statement_range(statement, action - 1, action).end;
	jump.label = statement->label;
	jump.label_range.begin = statement->range.begin;
	g_array_append_val(body->source->jumps, jump);
	return jump_at(body, body->source->jumps->len - 1);
}

static void scan_jumps(struct fortran_body *body, const struct statement *statement, const char *action)
{
	const char *name = fortran_after(action, "exit cycle");
	struct open_block *frame = NULL;
	for (guint below = 0; name && (frame = frame_at(body, below)); below++)
		if (*name ? g_strcmp0(frame->name, name) == 0 : frame->kind == FRAME_DO)
			break;
	if (frame)
		g_array_append_val(frame->jumps, body->source->jumps->len);
	if (frame || fortran_after(action, "return"))
		add_jump(body, statement, action);

	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	fortran_find_branches(action, labels);
	for (guint i = 0; i < labels->len; i++) {
		struct jump *jump = add_jump(body, statement, action);
		char *end = NULL;
		jump->target = (unsigned)strtoul(labels->pdata[i], &end, 10);
		jump->label_range = statement_range(statement, labels->pdata[i], end);
	}
}

/* `text` follows DO and its label. */
static void note_loop(struct hook_site *construct, const struct statement *statement, const char *text)
{
	const char *equals = fortran_skip_name(text), *end = statement->text->str + statement->text->len;
	if (*equals != '=' || !equals[1])
		return;
	struct site_loop loop = {intern_span(text, equals),
	                         intern_text(equals + 1),
	                         {statement_range(statement, equals + 1, end).begin, statement->range.end}};
	g_array_append_val(construct->loops, loop);
}

static void open_do(struct fortran_body *body, const struct statement *statement, const char *rest, const char *name)
{
	struct open_block frame = {FRAME_DO, name};
	char *end = NULL;
	if (g_ascii_isdigit(*rest)) {
		frame.label = (unsigned)strtoul(rest, &end, 10);
		frame.label_range = statement_range(statement, rest, end + (*end == ','));
		rest = end;
	}
	if (site_awaits_loop(construct_of(body)))
		note_loop(construct_of(body), statement, rest + (*rest == ','));
	body->routine->has_loop = true;
	body->routine->has_concurrent_loop |= strstr(rest, "concurrent(") != NULL;
	push(body, frame);
}

static bool ends_at(const struct open_block *frame, unsigned label)
{
	return frame && label && frame->kind == FRAME_DO && frame->label == label;
}

/* Gives a DO an END DO in place of its label, so that there is room for hooks after its last statement. */
static void unlabel(struct fortran_body *body, const struct statement *last)
{
	const struct open_block *frame = frame_at(body, 0);
	GArray *edits = body->source->edits;
	edit_add(edits, (struct edit){frame->label_range, 0, "", true, true});
	const char *end_do = intern_format("end do %s", frame->name ?: "");
	edit_add(edits, (struct edit){{last->range.end, last->range.end}, 1 - depth_of(body), end_do});
}

static void end_labelled_loops(struct fortran_body *body, const struct statement *statement, bool may_jump)
{
	bool needs_room = may_jump;
	for (guint below = 0; ends_at(frame_at(body, below), statement->label) ||
	                      (frame_at(body, below) && frame_at(body, below)->ends_with_next);
	     below++)
		needs_room |=
			frame_at(body, below)->ends_with_next && ends_at(frame_at(body, below + 1), statement->label);
	while (ends_at(frame_at(body, 0), statement->label)) {
		if (needs_room)
			unlabel(body, statement);
		end_frame(body, statement);
	}
}

static bool ends_top(const struct fortran_body *body, const char *text)
{
	const struct open_block *top = frame_at(body, 0);
	const char *rest = fortran_after(text, "end");
	if (!top || !rest || top->kind == FRAME_CONSTRUCT)
		return false;
	const char *name =
		fortran_after(rest, top->kind == FRAME_DO      ? "do"
	                            : top->kind == FRAME_BLOCK ? "block"
	                                                       : "if select associate critical where forall team");
	return name && g_str_equal(name, top->name ?: "");
}

/* An atomic construct with one statement needs no end directive. */
static void end_atomic(struct fortran_body *body, const struct statement *statement)
{
	const struct directive *directive = is_in(body, LEAF_ATOMIC) ? construct_of(body)->directive : NULL;
	bool has_if_block =
		directive_clause(directive, "compare") && !fortran_after(statement->text->str, "endif") &&
		(g_str_has_suffix(statement->text->str, ")then") || !fortran_after(statement->text->str, "if("));
	if (directive && !directive_clause(directive, "capture") && !has_if_block)
		end_without_directive(body, statement->range.end);
}

static void note_label(struct fortran_body *body, const struct statement *statement)
{
	if (statement->label)
		g_hash_table_insert(body->labels, GUINT_TO_POINTER(statement->label),
		                    GSIZE_TO_POINTER(statement->range.begin));
}

void fortran_body_add_statement(struct fortran_body *body, const struct statement *statement)
{
	const char *whole = statement->text->str, *text = fortran_skip_construct_name(whole);
	const char *action =
		fortran_after(text, "if(") && !fortran_is_assignment(text) ? fortran_skip_brackets(text + 2) : text;
	bool has_keyword = *action && !fortran_is_assignment(action), is_block = g_str_equal(text, "block");
	const char *name = text > whole ? intern_span(whole, text - 1) : NULL;
	guint jumps = body->source->jumps->len;

	body->routine->statements++;
	body->routine->has_loop |= !has_keyword && (strstr(text, "(:") || strstr(text, ":)") || strstr(text, ":,"));
	fill_construct(body, statement->range.begin, is_block);
	note_label(body, statement);
	scan_names(body, statement, has_keyword ? action : "");
	if (has_keyword)
		scan_jumps(body, statement, action);
	if (has_keyword && fortran_after(text, "do"))
		open_do(body, statement, fortran_after(text, "do"), name);
	else if (is_block || name)
		push(body, (struct open_block){is_block ? FRAME_BLOCK : FRAME_NAMED, name});
	else if (has_keyword && ends_top(body, text))
		end_frame(body, statement);
	else
		end_labelled_loops(body, statement, body->source->jumps->len > jumps);
	end_atomic(body, statement);
	if (body->frames->len > MAX_NESTING)
		source_fail(body->source, statement->range.begin, body->error, "statements nest too deep");
}

void fortran_body_finish(struct fortran_body *body, const struct statement *last)
{
	if (last) {
		note_label(body, last);
		body->routine->end_label = last->label;
		body->routine->end_keyword = statement_range(last, last->text->str, last->text->str + 1).begin;
	}
	if (construct_of(body))
		source_fail(body->source, construct_of(body)->head.begin, body->error, "the construct has no end");
	while (body->frames->len)
		pop(body, (struct extent){body->routine->body.end, body->routine->body.end});
	for (guint i = body->first_jump; i < body->source->jumps->len; i++) {
		struct jump *jump = jump_at(body, i);
		if (jump->target)
			jump->destination =
				GPOINTER_TO_SIZE(g_hash_table_lookup(body->labels, GUINT_TO_POINTER(jump->target)));
	}
	g_array_unref(body->frames);
	g_hash_table_unref(body->labels);
	g_free(body);
}
