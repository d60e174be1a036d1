/* OPARI2 never sees the user's text, only a skeleton with one bare construct of each kind. The skeleton is Fortran
 * whatever the user's language, because there every construct has an end directive and every call a line. */
#include "instrumenter/rewrite/recipe.h"

#include "instrumenter/process.h"

#define SEPARATOR "NEXT_LEAF"

static struct step recipes[LEAF_COUNT][MAX_STEPS];

/* How OPARI2, which knows OpenMP 3.1, spells a leaf. */
static void add_to_skeleton(GString *skeleton, enum leaf leaf)
{
	const char *name = leaf == LEAF_MASKED ? "master" : leaves[leaf].name;
	if (leaves[leaf].traits & POMP)
		g_string_append_printf(skeleton, "!$pomp %s\n", name);
	else if (leaves[leaf].shape == SHAPE_STANDALONE)
		g_string_append_printf(skeleton, "!$omp %s\n", name);
	else if (leaves[leaf].shape == SHAPE_STATEMENT)
		g_string_append_printf(skeleton, "!$omp %s\nBODY = 1\n", name);
	else if (leaves[leaf].shape == SHAPE_LOOP)
		g_string_append(skeleton, "!$omp do\ndo i = 1, 2\nBODY\nend do\n!$omp end do\n");
	else if (leaf == LEAF_SECTIONS || leaf == LEAF_SECTION)
		g_string_append(skeleton, "!$omp sections\n!$omp section\nBODY\n!$omp end sections\n");
	else
		g_string_append_printf(skeleton, "!$omp %s%s\nBODY\n!$omp end %s\n", name,
		                       leaf == LEAF_UNTIED_TASK ? " untied" : "", name);
}

static void read_operands(struct step *step, const char *arguments, bool is_set[2])
{
	g_auto(GStrv) names = g_strsplit(arguments, ",", MAX_OPERANDS - 1);
	for (size_t i = 0; names[i] && *g_strstrip(names[i]); i++) {
		bool new = strstr(names[i], "new_task");
		if (new || strstr(names[i], "old_task")) {
			step->operands[i] = (is_set[new] ? OPERAND_OLD_TASK : OPERAND_SET_OLD_TASK) + new;
			is_set[new] = true;
		} else if (strstr(names[i], "region")) {
			step->operands[i] = OPERAND_REGION;
		} else {
			step->operands[i] = strstr(names[i], "ctc") ? OPERAND_DESCRIPTION : OPERAND_IGNORED;
		}
	}
}

/* A line that is none of ours, such as OPARI2's own bookkeeping, gives STEP_DONE. */
static struct step read_step(enum leaf leaf, char *line, bool is_set[2])
{
	struct step step = {STEP_DONE};
	char *arguments = strchr(line, '(');
	if (g_str_has_prefix(line, "call ") && arguments) {
		*arguments++ = 0;
		arguments[strcspn(arguments, ")")] = 0;
		step = (struct step){STEP_CALL, g_intern_string(line + strlen("call "))};
		read_operands(&step, arguments, is_set);
	} else if (g_str_has_prefix(line, "BODY")) {
		step.kind = STEP_BODY;
	} else if (g_str_has_prefix(line, "!$omp end ")) {
		step.kind = STEP_CLOSE;
	} else if (g_str_equal(line, "!$omp barrier") && leaf != LEAF_BARRIER) {
		step.kind = STEP_BARRIER;
	} else if (g_str_has_prefix(line, "!$omp ") && !g_str_equal(line, "!$omp section")) {
		step.kind = STEP_OPEN;
	}
	return step;
}

/* Where we part from OPARI2. Returns false to leave the step out. */
static bool adapt_step(enum leaf leaf, struct step *step)
{
	const char *hook = step->hook ?: "";
	step->is_closing_barrier = (leaf == LEAF_PARALLEL || (leaves[leaf].traits & BARRIER)) &&
	                           (step->kind == STEP_BARRIER || strcasestr(hook, "barrier"));
	if (leaf == LEAF_SECTION && step->kind != STEP_BODY && step->kind != STEP_OPEN)
		return g_str_has_prefix(hook, "POMP2_Section_");
	if (leaf == LEAF_FOR && g_str_has_prefix(hook, "POMP2_Do_"))
		step->hook = g_str_has_suffix(hook, "enter") ? "POMP2_For_enter" : "POMP2_For_exit";
	if (g_str_equal(hook, "POMP2_Parallel_begin"))
		*step = (struct step){STEP_CALL, "tracecc_parallel_begin", {OPERAND_REGION, OPERAND_OLD_TASK}, false};
	/* The join tells how long each thread waited, without a barrier's cost. */
	if (leaf == LEAF_PARALLEL && step->is_closing_barrier)
		return false;
	return leaf == LEAF_SECTION || !g_str_has_prefix(hook, "POMP2_Section_");
}

static void read_recipe(enum leaf leaf, const char *text)
{
	g_autoptr(GString) joined = g_string_new(text);
	g_string_replace(joined, "&\n", "", 0);
	g_auto(GStrv) lines = g_strsplit(joined->str, "\n", -1);
	bool is_set[2] = {false, false};
	size_t length = 0;
	for (char **line = lines; *line && length < MAX_STEPS - 1; line++) {
		struct step step = read_step(leaf, g_strstrip(*line), is_set);
		if (step.kind != STEP_DONE && adapt_step(leaf, &step))
			recipes[leaf][length++] = step;
	}
}

static bool is_asked(enum leaf leaf)
{
	return g_strcmp0(leaves[leaf].hooks, ASK_OPARI2) == 0;
}

static bool ask_opari2(GError **error)
{
	g_autoptr(GString) skeleton = g_string_new("program skeleton\n");
	for (enum leaf leaf = 0; leaf < LEAF_COUNT; leaf++) {
		g_string_append(skeleton, SEPARATOR "\n");
		if (is_asked(leaf))
			add_to_skeleton(skeleton, leaf);
	}
	g_string_append(skeleton, SEPARATOR "\nend\n");

	g_autofree char *input = process_scratch("skeleton.f90"), *output = process_scratch("skeleton.mod.f90");
	g_autofree char *on_path = g_find_program_in_path("opari2"), *answer = NULL;
	const char *program = on_path ?: OPARI2_PROGRAM;
	g_autoptr(GPtrArray) words = words_new();
	words_add(words, program, "--nosrc", "--omp-task-untied=keep,no-warn", input, output, NULL);
	if (!process_write(input, skeleton->str, -1, error) ||
	    process_run(words, (struct redirection){"/dev/null", "/dev/null", "/dev/null"}, error) != 0 ||
	    !g_file_get_contents(output, &answer, NULL, NULL))
		return problem_set(error, PROBLEM_FAILURE, "%s failed; install OPARI2 2.0.7 or later", program);

	g_auto(GStrv) pieces = g_strsplit(answer, SEPARATOR, -1);
	for (enum leaf leaf = 0; g_strv_length(pieces) == LEAF_COUNT + 2 && leaf < LEAF_COUNT; leaf++)
		if (is_asked(leaf))
			read_recipe(leaf, pieces[leaf + 1]);
	return recipes[LEAF_PARALLEL]->kind != STEP_DONE ||
	       problem_set(error, PROBLEM_FAILURE, "%s gave no hooks; install OPARI2 2.0.7 or later", program);
}

const struct step *recipe_for(enum leaf leaf, GError **error)
{
	if (recipes[leaf]->kind != STEP_DONE)
		return recipes[leaf];
	if (is_asked(leaf))
		return ask_opari2(error) ? recipes[leaf] : NULL;
	read_recipe(leaf, leaves[leaf].hooks);
	return recipes[leaf];
}

const struct step *recipe_without_hooks(void)
{
	static const struct step steps[] = {{STEP_OPEN}, {STEP_BODY}, {STEP_CLOSE}, {STEP_DONE}};
	return steps;
}
