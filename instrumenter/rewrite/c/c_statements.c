#include "instrumenter/rewrite/c/c_statements.h"

#include "instrumenter/rewrite/c/c_scanner.h"

/* A label, or a goto that names it. */
struct label_use {
	const char *name;
	size_t position;
	struct block *block;
	guint jump; /* G_MAXUINT if only the address is taken */
};

/* The body of a function or a lambda, which has labels of its own. */
struct body {
	GHashTable *labels;
	GArray *gotos;
};

/* Where a statement stands. */
struct context {
	struct site *construct;
	struct block *block;
	size_t switch_position;
	struct body *body;
	GArray *breaks, *continues; /* the jumps that await the end of the innermost loop or switch */
	int depth;
};

struct scanner {
	struct source *source;
	struct routine *routine;
	const struct token *first; /* the one that the routine's words begin with */
	GError **error;
};

static struct token *scan_statement(struct scanner *scanner, struct context context, struct token *token);
static void scan_brackets(struct scanner *scanner, struct context context, struct token *open);
static struct token *scan_labels(struct scanner *scanner, struct context context, struct token *token);

static bool is(const struct scanner *scanner, const struct token *token, const char *words)
{
	return token_is(scanner->source, token, words);
}

static bool ends_scope(const struct token *token)
{
	return strchr(")]}", token->kind);
}

static bool is_directive(const struct token *token, enum leaf leaf)
{
	return token->directive && token->directive->leaves[0] == leaf;
}

static bool is_pomp(const struct token *token)
{
	return token->directive && (token->directive->traits & POMP);
}

static const char *name_of(const struct scanner *scanner, const struct token *token)
{
	g_autofree char *name = g_strndup(scanner->source->text->str + token->begin, token->end - token->begin);
	return g_intern_string(name);
}

static struct context enter_block(struct scanner *scanner, struct context context, size_t begin, bool sealed)
{
	struct block *block = g_new0(struct block, 1);
	context.depth += 2;
	*block = (struct block){sealed ? NULL : context.block,
	                        {begin, SIZE_MAX},
	                        context.depth,
	                        .number = scanner->source->blocks->len};
	g_ptr_array_add(scanner->source->blocks, block);
	context.block = block;
	return context;
}

static struct site *add_site(struct scanner *scanner, struct context context, struct directive *directive,
                             struct range head)
{
	struct site *site = source_add_site(scanner->source, directive, head, context.construct, scanner->routine);
	site->depth = context.depth + 1;
	site->block = context.block;
	return site;
}

static void note_entry(struct block *block, size_t from)
{
	for (; block && (from < block->inside.begin || from > block->inside.end); block = block->parent)
		block->entered = true;
}

static void add_goto(struct scanner *scanner, struct context context, const struct token *name, guint jump)
{
	struct label_use use = {name_of(scanner, name), jump == G_MAXUINT ? 0 : name->begin, context.block, jump};
	if (context.body)
		g_array_append_val(context.body->gotos, use);
}

static struct token *scan_token(struct scanner *scanner, struct context context, struct token *token)
{
	const char *text = scanner->source->text->str + token->begin;
	const char *hook = token->kind == TOKEN_WORD ? source_lock_hook(text, token->end - token->begin) : NULL;
	bool is_member = token[-1].kind == '.' || (token[-1].kind == TOKEN_SCOPE && token[-2].kind == TOKEN_WORD);
	bool is_declared = token[-1].kind == TOKEN_WORD && is(scanner, token - 1, "void int");
	if (hook && scanner->source->kind.openmp && token[1].kind == '(' && !is_member && !is_declared)
		add_site(scanner, context, NULL, (struct range){token->begin, token->end})->lock_hook = hook;
	else if (token->kind == '&' && text[1] == '&' && token[1].kind == TOKEN_WORD &&
	         strchr("=,({?:*", token[-1].kind))
		add_goto(scanner, context, token + 1, G_MAXUINT);
	else if (token->partner)
		scan_brackets(scanner, context, token);
	return token_skip(token);
}

/* An expression or a declaration. A directive ends it too, since a nested function has no semicolon. */
static struct token *scan_simple(struct scanner *scanner, struct context context, struct token *token)
{
	while (token->kind != ';' && token->kind != TOKEN_DIRECTIVE && !ends_scope(token))
		token = scan_token(scanner, context, token);
	return token + (token->kind == ';');
}

static struct token *scan_block(struct scanner *scanner, struct context context, struct token *open, bool sealed)
{
	struct token *token = token_block_start(scanner->source, open);
	context = enter_block(scanner, context, token[-1].end, sealed);
	context.block->inside.end = open->partner->begin;
	while (token < open->partner)
		token = scan_statement(scanner, context, token);
	return open->partner + 1;
}

/* A computed goto stays in a region if any label whose address is taken does, and then so does one of the nearest two. */
static void resolve_computed(struct jump *jump, const struct body *body)
{
	jump->destination = 0;
	jump->other_destination = SIZE_MAX;
	for (guint i = 0; i < body->gotos->len; i++) {
		const struct label_use *use = &g_array_index(body->gotos, struct label_use, i);
		const struct label_use *label = g_hash_table_lookup(body->labels, use->name);
		if (label && use->jump == G_MAXUINT && label->position < jump->statement.begin)
			jump->destination = MAX(jump->destination, label->position);
		else if (label && use->jump == G_MAXUINT)
			jump->other_destination = MIN(jump->other_destination, label->position);
	}
}

static void scan_body(struct scanner *scanner, struct context context, struct token *open)
{
	g_autoptr(GHashTable) labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) gotos = g_array_new(false, false, sizeof(struct label_use));
	struct body body = {labels, gotos};
	scan_block(scanner, (struct context){context.construct, .body = &body, .depth = context.depth}, open, true);
	for (guint i = 0; i < gotos->len; i++) {
		const struct label_use *use = &g_array_index(gotos, struct label_use, i);
		const struct label_use *label = g_hash_table_lookup(labels, use->name);
		if (label)
			note_entry(label->block, use->position);
		struct jump *jump =
			use->jump == G_MAXUINT ? NULL : &g_array_index(scanner->source->jumps, struct jump, use->jump);
		if (jump && label)
			jump->destination = label->position;
		else if (jump && *use->name == '*')
			resolve_computed(jump, &body);
	}
}

static void scan_brackets(struct scanner *scanner, struct context context, struct token *open)
{
	bool is_statement_expression = open->kind == '{' && open[-1].kind == '(' && open->partner[-1].kind == ';';
	if (is_statement_expression)
		scan_block(scanner, context, open, true);
	else if (open->kind == '{' && (token_encloses_site(open) || !context.body))
		scan_body(scanner, context, open);
	else if (open->kind != '{' || open[-1].kind == '=')
		for (struct token *token = open + 1; token < open->partner;)
			token = scan_token(scanner, context, token);
}

static void insert_brace(struct scanner *scanner, size_t position, int rank)
{
	edits_add(scanner->source->edits,
	          (struct edit){{position, position}, rank, g_strdup(rank > 0 ? "{" : "}"), false, false});
}

/* The statement of an if, a loop or a construct. To a plain compiler, pomp directives before it are not statements. */
static struct token *scan_substatement(struct scanner *scanner, struct context context, struct token *token,
                                       bool sealed)
{
	if (token->kind == '{')
		return scan_block(scanner, context, token, sealed);
	if (sealed)
		context.block = NULL;
	if (!is_pomp(scan_labels(scanner, (struct context){0}, token)))
		return scan_statement(scanner, context, token);
	context = enter_block(scanner, context, token->begin, sealed);
	insert_brace(scanner, token->begin, context.depth - 1);
	int open_regions = 0;
	while (is_pomp(token = scan_labels(scanner, context, token))) {
		open_regions += is_directive(token, LEAF_REGION_BEGIN) - is_directive(token, LEAF_REGION_END);
		token = scan_statement(scanner, context, token);
	}
	token = scan_statement(scanner, context, token);
	for (; open_regions > 0 && is_directive(token, LEAF_REGION_END); open_regions--)
		token = scan_statement(scanner, context, token);
	context.block->inside.end = token[-1].end;
	insert_brace(scanner, token[-1].end, 1 - context.depth);
	return token;
}

static struct token *scan_sections(struct scanner *scanner, struct context context, struct token *open)
{
	struct token *token = open + 1;
	while (token < open->partner && !*scanner->error) {
		bool written = is_directive(token, LEAF_SECTION);
		struct range head = {token[-1].end, token[-1].end};
		if (written)
			head = (struct range){token->begin, token->end};
		struct directive *directive =
			written ? g_steal_pointer(&token++->directive) : directive_parse("section", false, false);
		struct site *site = add_site(scanner, context, directive, head);
		struct context inner = enter_block(scanner, context, head.end, true);
		inner.construct = site;
		while (token < open->partner && !is_directive(token, LEAF_SECTION))
			token = scan_statement(scanner, inner, token);
		site->tail = (struct range){token[-1].end, token[-1].end};
	}
	return open->partner + 1;
}

static struct token *scan_directive(struct scanner *scanner, struct context context, struct token *token)
{
	const struct token *first = token;
	struct site *site = add_site(scanner, context, g_steal_pointer(&token->directive),
	                             (struct range){token->begin, token->end});
	enum shape shape = site->directive->shape;
	token++;
	if (shape == SHAPE_STANDALONE || shape == SHAPE_DECLARATION || site->directive->is_end)
		return token;
	context.construct = site;
	context.depth += 2;
	if (directive_has(site->directive, LEAF_SECTIONS) && token->kind == '{')
		token = scan_sections(scanner, context, token);
	else
		token = scan_substatement(scanner, context, token, true);
	site->tail = (struct range){token[-1].end, token[-1].end};
	size_t words = scanner->routine->uses.begin;
	if (scanner->source->has_device_code)
		site->uses = (struct range){words + (size_t)(first - scanner->first),
		                            words + (size_t)(token - scanner->first)};
	return token;
}

/* Scans the parentheses after a keyword. */
static struct token *scan_condition(struct scanner *scanner, struct context context, struct token *keyword)
{
	struct token *token = keyword + 1;
	while (token->kind == '!' || is(scanner, token, "constexpr consteval co_await"))
		token++;
	return token->kind == '(' ? scan_token(scanner, context, token) : token;
}

static struct token *scan_if(struct scanner *scanner, struct context context, struct token *token)
{
	do {
		token = scan_substatement(scanner, context, scan_condition(scanner, context, token), false);
		if (!is(scanner, token, "else"))
			return token;
	} while (is(scanner, ++token, "if"));
	return scan_substatement(scanner, context, token, false);
}

static void resolve_jumps(struct scanner *scanner, const GArray *jumps, size_t destination)
{
	for (guint i = 0; i < jumps->len; i++)
		g_array_index(scanner->source->jumps, struct jump, g_array_index(jumps, guint, i)).destination =
			destination;
}

static void note_loop(const struct scanner *scanner, struct site *construct, struct token *open)
{
	struct token *token = open + 1;
	while (token < open->partner && !strchr("=;:", token->kind))
		token = token_skip(token);
	/* Token by token, since line markers may stand between them. */
	GString *control = g_string_new(NULL);
	for (const struct token *word = open + 1; word < open->partner; word++)
		g_string_append_printf(control, "%.*s ", (int)(word->end - word->begin),
		                       scanner->source->text->str + word->begin);
	struct loop loop = {g_strdup(token->kind == '=' ? name_of(scanner, token - 1) : ""),
	                    g_string_free(control, false)};
	g_array_append_val(construct->loops, loop);
}

static struct token *scan_loop_or_switch(struct scanner *scanner, struct context context, struct token *keyword)
{
	g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(guint));
	bool is_do = is(scanner, keyword, "do");
	if (site_awaits_loop(context.construct) && is(scanner, keyword, "for") && keyword[1].kind == '(')
		note_loop(scanner, context.construct, keyword + 1);
	struct token *token = is_do ? keyword + 1 : scan_condition(scanner, context, keyword);
	struct context inner = context;
	inner.breaks = jumps;
	if (is(scanner, keyword, "switch"))
		inner.switch_position = keyword->begin;
	else
		inner.continues = jumps;
	token = scan_substatement(scanner, inner, token, false);
	if (is_do)
		token = scan_simple(scanner, context, token);
	resolve_jumps(scanner, jumps, token[-1].end);
	return token;
}

static struct token *scan_try(struct scanner *scanner, struct context context, struct token *token)
{
	token = scan_block(scanner, context, token + 1, false);
	while (is(scanner, token, "catch") && token[1].kind == '(' && token[1].partner[1].kind == '{')
		token = scan_block(scanner, context, token[1].partner + 1, false);
	return token;
}

static struct token *scan_jump(struct scanner *scanner, struct context context, struct token *keyword)
{
	struct token *end = scan_simple(scanner, context, keyword + 1);
	guint index = scanner->source->jumps->len;
	struct jump jump = {{keyword->begin, end[-1].end}, keyword->begin, context.depth + 1, scanner->routine};
	g_array_append_val(scanner->source->jumps, jump);
	GArray *awaiting = is(scanner, keyword, "break") ? context.breaks : context.continues;
	if (is(scanner, keyword, "goto"))
		add_goto(scanner, context, keyword + 1, index);
	else if (awaiting)
		g_array_append_val(awaiting, index);
	return end;
}

/* Returns the token after any labels and attributes. */
static struct token *scan_labels(struct scanner *scanner, struct context context, struct token *token)
{
	for (;;) {
		if (is(scanner, token, "case") || (is(scanner, token, "default") && token[1].kind == ':')) {
			note_entry(context.block, context.switch_position);
			for (int choices = 1; choices && !ends_scope(token); token = token_skip(token))
				choices += (token->kind == '?') - (token->kind == ':');
		} else if (token->kind == TOKEN_WORD && token[1].kind == ':') {
			struct label_use label = {name_of(scanner, token), token->begin, context.block, 0};
			if (context.body)
				g_hash_table_insert(context.body->labels, (void *)label.name,
				                    g_memdup2(&label, sizeof label));
			token += 2;
		} else if (token->kind == '[' && token[1].kind == '[') {
			token = token_skip(token);
		} else {
			return token;
		}
	}
}

static struct token *scan_statement(struct scanner *scanner, struct context context, struct token *token)
{
	if (++context.depth > 3 * MAX_NESTING)
		source_complain(scanner->source, token->begin, scanner->error, "statements nest too deep");
	if (*scanner->error)
		return ends_scope(token) ? token : token_skip(token);
	token = scan_labels(scanner, context, token);
	if (token->kind == TOKEN_DIRECTIVE)
		return scan_directive(scanner, context, token);
	if (token->kind == '{')
		return scan_block(scanner, context, token, false);
	if (is(scanner, token, "if"))
		return scan_if(scanner, context, token);
	if (is(scanner, token, "for while do switch"))
		return scan_loop_or_switch(scanner, context, token);
	if (is(scanner, token, "try") && token[1].kind == '{')
		return scan_try(scanner, context, token);
	if (is(scanner, token, "break continue goto"))
		return scan_jump(scanner, context, token);
	return scan_simple(scanner, context, token);
}

void c_statements_scan(struct source *source, struct routine *routine, struct token *open, GError **error)
{
	struct scanner scanner = {source, routine, open, error};
	scan_brackets(&scanner, (struct context){0}, open);
}
