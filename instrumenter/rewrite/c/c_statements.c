#include "instrumenter/rewrite/c/c_statements.h"

#include "tools-common/intern.h"

/* A label, or a goto that names it. */
struct label_use {
	const char *name;
	size_t position;
	struct c_block *block;
	guint jump; /* G_MAXUINT if only the address is taken */
};

/* The body of a function or a lambda, which has labels of its own. */
struct label_scope {
	GHashTable *labels;
	GArray *gotos;
};

/* Where a statement stands. */
struct c_context {
	struct hook_site *construct;
	struct c_block *block;
	size_t switch_position;
	struct label_scope *body;
	GArray *breaks, *continues; /* the jumps that await the end of the innermost loop or switch */
	int depth;
};

struct c_statements {
	struct source_file *source;
	struct routine *routine;
	const struct token *first; /* the token of the routine's first entry in `called_names` */
	GError **error;
};

static struct token *scan_statement(struct c_statements *scanner, struct c_context context, struct token *token);
static void scan_brackets(struct c_statements *scanner, struct c_context context, struct token *open);
static struct token *scan_labels(struct c_context context, struct token *token);

static bool ends_scope(const struct token *token)
{
	return strchr(")]}", token->kind);
}

static struct c_context enter_block(struct c_statements *scanner, struct c_context context, size_t begin, bool sealed)
{
	struct c_block *block = g_new0(struct c_block, 1);
	context.depth += 2;
	*block = (struct c_block){sealed ? NULL : context.block, {begin, SIZE_MAX}, context.depth};
	block->number = scanner->source->blocks->len;
	g_ptr_array_add(scanner->source->blocks, block);
	context.block = block;
	return context;
}

static struct hook_site *add_site(struct c_statements *scanner, struct c_context context, struct directive *directive,
                                  struct extent head)
{
	struct hook_site *site = source_add_site(scanner->source, directive, head, context.construct, scanner->routine);
	site->depth = context.depth + 1;
	site->block = context.block;
	return site;
}

static void note_entry(struct c_block *block, size_t from)
{
	for (; block && (from < block->inside.begin || from > block->inside.end); block = block->parent)
		block->entered = true;
}

static void add_goto(struct c_context context, const struct token *name, guint jump)
{
	struct label_use use = {token_intern(name), jump == G_MAXUINT ? 0 : name->begin, context.block, jump};
	if (context.body)
		g_array_append_val(context.body->gotos, use);
}

static struct token *scan_token(struct c_statements *scanner, struct c_context context, struct token *token)
{
	const char *hook = token->kind == TOKEN_WORD ? site_lock_hook(token->text, token->end - token->begin) : NULL;
	bool is_member = token[-1].kind == '.' || (token[-1].kind == TOKEN_SCOPE && token[-2].kind == TOKEN_WORD);
	bool is_declared = token[-1].kind == TOKEN_WORD && token_is(token - 1, "void int");
	if (hook && scanner->source->kind.openmp && token[1].kind == '(' && !is_member && !is_declared)
		add_site(scanner, context, NULL, (struct extent){token->begin, token->end})->lock_hook = hook;
	else if (token->kind == '&' && token->text[1] == '&' && token[1].kind == TOKEN_WORD &&
	         strchr("=,({?:*", token[-1].kind))
		add_goto(context, token + 1, G_MAXUINT);
	else if (token->partner)
		scan_brackets(scanner, context, token);
	return token_skip(token);
}

/* An expression or a declaration. A directive also ends one, since a nested function has no semicolon. */
static struct token *scan_simple(struct c_statements *scanner, struct c_context context, struct token *token)
{
	while (token->kind != ';' && token->kind != TOKEN_DIRECTIVE && !ends_scope(token))
		token = scan_token(scanner, context, token);
	return token + (token->kind == ';');
}

static struct token *scan_block(struct c_statements *scanner, struct c_context context, struct token *open, bool sealed)
{
	struct token *token = token_block_start(open);
	context = enter_block(scanner, context, token[-1].end, sealed);
	context.block->inside.end = open->partner->begin;
	while (token < open->partner)
		token = scan_statement(scanner, context, token);
	return open->partner + 1;
}

static void scan_body(struct c_statements *scanner, struct c_context context, struct token *open)
{
	g_autoptr(GHashTable) labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) gotos = g_array_new(false, false, sizeof(struct label_use));
	g_autoptr(GArray) taken = g_array_new(false, false, sizeof(struct c_label));
	struct label_scope body = {labels, gotos};
	scan_block(scanner, (struct c_context){context.construct, .body = &body, .depth = context.depth}, open, true);
	VALUES_FOR_EACH (const struct label_use, use, gotos) {
		const struct label_use *label = g_hash_table_lookup(labels, use->name);
		if (label)
			note_entry(label->block, use->position);
		struct jump *jump =
			use->jump == G_MAXUINT ? NULL : &g_array_index(scanner->source->jumps, struct jump, use->jump);
		if (jump && label)
			jump->destination = label->position;
		else if (jump && *use->name == '*')
			jump->labels = g_array_ref(taken);
		else if (label)
			g_array_append_vals(taken, &(struct c_label){label->name, label->position}, 1);
	}
}

static void scan_brackets(struct c_statements *scanner, struct c_context context, struct token *open)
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

static void insert_brace(struct c_statements *scanner, size_t position, int rank)
{
	edit_add(scanner->source->edits, (struct edit){{position, position}, rank, rank > 0 ? "{" : "}"});
}

/* The statement of an if, a loop or a construct. To a plain compiler, pomp directives before it are not statements. */
static struct token *scan_substatement(struct c_statements *scanner, struct c_context context, struct token *token,
                                       bool sealed)
{
	if (token->kind == '{')
		return scan_block(scanner, context, token, sealed);
	if (sealed)
		context.block = NULL;
	if (!directive_has_trait(scan_labels((struct c_context){0}, token)->directive, POMP))
		return scan_statement(scanner, context, token);
	context = enter_block(scanner, context, token->begin, sealed);
	insert_brace(scanner, token->begin, context.depth - 1);
	int open_regions = 0;
	while (directive_has_trait((token = scan_labels(context, token))->directive, POMP)) {
		open_regions += directive_is(token->directive, LEAF_REGION_BEGIN) -
		                directive_is(token->directive, LEAF_REGION_END);
		token = scan_statement(scanner, context, token);
	}
	token = scan_statement(scanner, context, token);
	for (; open_regions > 0 && directive_is(token->directive, LEAF_REGION_END); open_regions--)
		token = scan_statement(scanner, context, token);
	context.block->inside.end = token[-1].end;
	insert_brace(scanner, token[-1].end, 1 - context.depth);
	return token;
}

static struct token *scan_sections(struct c_statements *scanner, struct c_context context, struct token *open)
{
	struct token *token = open + 1;
	while (token < open->partner && !*scanner->error) {
		bool written = directive_is(token->directive, LEAF_SECTION);
		struct extent head = {token[-1].end, token[-1].end};
		if (written)
			head = (struct extent){token->begin, token->end};
		struct directive *directive =
			written ? g_steal_pointer(&token++->directive) : directive_parse("section", false, false);
		struct hook_site *site = add_site(scanner, context, directive, head);
		struct c_context inner = enter_block(scanner, context, head.end, true);
		inner.construct = site;
		while (token < open->partner && !directive_is(token->directive, LEAF_SECTION))
			token = scan_statement(scanner, inner, token);
		site->tail = (struct extent){token[-1].end, token[-1].end};
	}
	return open->partner + 1;
}

static struct token *scan_directive(struct c_statements *scanner, struct c_context context, struct token *token)
{
	const struct token *first = token;
	struct hook_site *site = add_site(scanner, context, g_steal_pointer(&token->directive),
	                                  (struct extent){token->begin, token->end});
	enum directive_shape shape = site->directive->shape;
	token++;
	if (shape == SHAPE_STANDALONE || shape == SHAPE_DECLARATION || site->directive->is_end)
		return token;
	context.construct = site;
	context.depth += 2;
	if (directive_has(site->directive, LEAF_SECTIONS) && token->kind == '{')
		token = scan_sections(scanner, context, token);
	else
		token = scan_substatement(scanner, context, token, true);
	site->tail = (struct extent){token[-1].end, token[-1].end};
	size_t words = scanner->routine->uses.begin;
	if (scanner->source->has_device_code)
		site->uses = (struct extent){words + (size_t)(first - scanner->first),
		                             words + (size_t)(token - scanner->first)};
	return token;
}

/* Scans the parentheses after a keyword. */
static struct token *scan_condition(struct c_statements *scanner, struct c_context context, struct token *keyword)
{
	struct token *token = keyword + 1;
	while (token->kind == '!' || token_is(token, "constexpr consteval co_await"))
		token++;
	return token->kind == '(' ? scan_token(scanner, context, token) : token;
}

static struct token *scan_if(struct c_statements *scanner, struct c_context context, struct token *token)
{
	do {
		token = scan_substatement(scanner, context, scan_condition(scanner, context, token), false);
		if (!token_is(token, "else"))
			return token;
	} while (token_is(++token, "if"));
	return scan_substatement(scanner, context, token, false);
}

static void note_loop(struct hook_site *construct, struct token *open)
{
	struct token *token = open + 1;
	while (token < open->partner && !strchr("=;:", token->kind))
		token = token_skip(token);
	/* Token by token, since line markers may stand between them. */
	g_autoptr(GString) control = g_string_new(NULL);
	for (const struct token *word = open + 1; word < open->partner; word++)
		g_string_append_printf(control, "%.*s ", (int)(word->end - word->begin), word->text);
	struct site_loop loop = {token->kind == '=' ? token_intern(token - 1) : "", intern_text(control->str)};
	g_array_append_val(construct->loops, loop);
}

static struct token *scan_loop_or_switch(struct c_statements *scanner, struct c_context context, struct token *keyword)
{
	g_autoptr(GArray) jumps = g_array_new(false, false, sizeof(guint));
	bool is_do = token_is(keyword, "do");
	if (site_awaits_loop(context.construct) && token_is(keyword, "for") && keyword[1].kind == '(')
		note_loop(context.construct, keyword + 1);
	struct token *token = is_do ? keyword + 1 : scan_condition(scanner, context, keyword);
	struct c_context inner = context;
	inner.breaks = jumps;
	if (token_is(keyword, "switch"))
		inner.switch_position = keyword->begin;
	else
		inner.continues = jumps;
	token = scan_substatement(scanner, inner, token, false);
	if (is_do)
		token = scan_simple(scanner, context, token);
	VALUES_FOR_EACH (guint, index, jumps)
		g_array_index(scanner->source->jumps, struct jump, *index).destination = token[-1].end;
	return token;
}

static struct token *scan_try(struct c_statements *scanner, struct c_context context, struct token *token)
{
	token = scan_block(scanner, context, token + 1, false);
	while (token_is(token, "catch") && token[1].kind == '(' && token[1].partner[1].kind == '{')
		token = scan_block(scanner, context, token[1].partner + 1, false);
	return token;
}

static struct token *scan_jump(struct c_statements *scanner, struct c_context context, struct token *keyword)
{
	struct token *end = scan_simple(scanner, context, keyword + 1);
	guint index = scanner->source->jumps->len;
	struct jump jump = {{keyword->begin, end[-1].end},
	                    keyword->begin,
	                    context.depth + 1,
	                    scanner->routine,
	                    scanner->source->sites->len};
	jump.address = (struct extent){keyword[1].end, end[-1].begin};
	g_array_append_val(scanner->source->jumps, jump);
	GArray *awaiting = token_is(keyword, "break") ? context.breaks : context.continues;
	if (token_is(keyword, "goto"))
		add_goto(context, keyword + 1, index);
	else if (awaiting)
		g_array_append_val(awaiting, index);
	return end;
}

/* Returns the token after any labels and attributes. */
static struct token *scan_labels(struct c_context context, struct token *token)
{
	for (;;) {
		if (token_is(token, "case") || (token_is(token, "default") && token[1].kind == ':')) {
			note_entry(context.block, context.switch_position);
			for (int choices = 1; choices && !ends_scope(token); token = token_skip(token))
				choices += (token->kind == '?') - (token->kind == ':');
		} else if (token->kind == TOKEN_WORD && token[1].kind == ':') {
			struct label_use label = {token_intern(token), token->begin, context.block, 0};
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

static struct token *scan_statement(struct c_statements *scanner, struct c_context context, struct token *token)
{
	if (++context.depth > 3 * MAX_NESTING)
		source_fail(scanner->source, token->begin, scanner->error, "statements nest too deep");
	if (*scanner->error)
		return ends_scope(token) ? token : token_skip(token);
	token = scan_labels(context, token);
	if (token->kind == TOKEN_DIRECTIVE)
		return scan_directive(scanner, context, token);
	if (token->kind == '{')
		return scan_block(scanner, context, token, false);
	if (token_is(token, "if"))
		return scan_if(scanner, context, token);
	if (token_is(token, "for while do switch"))
		return scan_loop_or_switch(scanner, context, token);
	if (token_is(token, "try") && token[1].kind == '{')
		return scan_try(scanner, context, token);
	if (token_is(token, "break continue goto"))
		return scan_jump(scanner, context, token);
	return scan_simple(scanner, context, token);
}

void c_statements_scan(struct source_file *source, struct routine *routine, struct token *open, GError **error)
{
	struct c_statements scanner = {source, routine, open, error};
	scan_brackets(&scanner, (struct c_context){0}, open);
}
