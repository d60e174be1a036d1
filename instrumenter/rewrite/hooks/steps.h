/* steps.h: for each construct, the order of its hooks, its directive (OPEN), its body and its end (CLOSE). */
#ifndef INSTRUMENTER_REWRITE_HOOKS_STEPS_H
#define INSTRUMENTER_REWRITE_HOOKS_STEPS_H

#include "instrumenter/rewrite/model/directive.h"

enum step_kind { STEP_DONE, STEP_CALL, STEP_OPEN, STEP_BODY, STEP_CLOSE, STEP_BARRIER };

enum operand {
	OPERAND_NONE,
	OPERAND_REGION,
	OPERAND_DESCRIPTION,
	OPERAND_IGNORED, /* an integer that the runtime does not read */
	OPERAND_OLD_TASK,
	OPERAND_NEW_TASK,
	OPERAND_SET_OLD_TASK,
	OPERAND_SET_NEW_TASK,
};

enum { MAX_OPERANDS = 6, MAX_STEPS = 16 };

struct hook_step {
	enum step_kind kind;
	const char *hook;
	enum operand operands[MAX_OPERANDS];
};

/* Each sequence ends with STEP_DONE. */
extern const struct hook_step steps_of_leaf[LEAF_COUNT][MAX_STEPS], steps_without_hooks[MAX_STEPS];
extern const struct hook_step step_function_enter, step_function_exit;

#endif
