#include "instrumenter/rewrite/hooks/steps.h"

/* clang-format off */
#define CALL(hook, ...) {STEP_CALL, #hook, {__VA_ARGS__}}
#define ENTER CALL(tracecc_construct_enter, OPERAND_REGION, OPERAND_SET_OLD_TASK, OPERAND_DESCRIPTION)
#define EXIT CALL(tracecc_construct_exit, OPERAND_REGION, OPERAND_OLD_TASK)
#define CONSTRUCT {STEP_OPEN}, {STEP_BODY}, {STEP_CLOSE}

const struct hook_step steps_of_leaf[LEAF_COUNT][MAX_STEPS] = {
/* The constructs of OpenMP 3.1, from OPARI2. The build generates this file with opari2_steps.cmake. */
#include "opari2_steps.inc"

	/* copyprivate needs the construct's own barrier, so a thread counts as waiting unless it runs the body. */
	[LEAF_SINGLE_WITH_COPY] = {
		CALL(POMP2_Single_enter, OPERAND_REGION, OPERAND_DESCRIPTION),
		CALL(POMP2_Implicit_barrier_enter, OPERAND_REGION, OPERAND_SET_OLD_TASK), {STEP_OPEN},
		CALL(POMP2_Implicit_barrier_exit, OPERAND_REGION, OPERAND_OLD_TASK), {STEP_BODY},
		CALL(POMP2_Implicit_barrier_enter, OPERAND_REGION, OPERAND_SET_NEW_TASK), {STEP_CLOSE},
		CALL(POMP2_Implicit_barrier_exit, OPERAND_REGION, OPERAND_OLD_TASK),
		CALL(POMP2_Single_exit, OPERAND_REGION)},
	[LEAF_SCOPE] = {
		CONSTRUCT, CALL(POMP2_Barrier_enter, OPERAND_REGION, OPERAND_SET_OLD_TASK, OPERAND_DESCRIPTION),
		{STEP_BARRIER}, CALL(POMP2_Barrier_exit, OPERAND_REGION, OPERAND_OLD_TASK)},
	[LEAF_TASKGROUP] = {
		ENTER, {STEP_OPEN}, {STEP_BODY}, CALL(tracecc_taskgroup_wait, OPERAND_REGION, OPERAND_OLD_TASK),
		{STEP_CLOSE}, EXIT},
	[LEAF_WHOLE_PARALLEL] = {
		CALL(tracecc_combined_enter, OPERAND_REGION, OPERAND_DESCRIPTION), CONSTRUCT,
		CALL(tracecc_combined_exit, OPERAND_REGION)},
	[LEAF_ORDERED_SINK] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_ORDERED_SOURCE] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TASKYIELD] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TASKLOOP] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TARGET] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TARGET_ENTER_DATA] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TARGET_EXIT_DATA] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_TARGET_UPDATE] = {ENTER, CONSTRUCT, EXIT},
	[LEAF_REGION_BEGIN] = {CALL(POMP2_Begin, OPERAND_REGION, OPERAND_DESCRIPTION)},
	[LEAF_REGION_END] = {CALL(POMP2_End, OPERAND_REGION)},
};

const struct hook_step steps_without_hooks[MAX_STEPS] = {CONSTRUCT};
const struct hook_step step_function_enter = CALL(tracecc_function_enter, OPERAND_REGION, OPERAND_DESCRIPTION);
const struct hook_step step_function_exit = CALL(tracecc_function_exit, OPERAND_REGION);
