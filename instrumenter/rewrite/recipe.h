/* recipe.h: which hooks surround a construct, in what order. OPARI2 decides that for the constructs it knows. */
#ifndef INSTRUMENTER_RECIPE_H
#define INSTRUMENTER_RECIPE_H

#include "instrumenter/rewrite/directive.h"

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

struct step {
	enum step_kind kind;
	const char *hook;
	enum operand operands[MAX_OPERANDS];
	bool is_closing_barrier; /* belongs to the explicit barrier that replaces the construct's own */
};

/* Returns the steps, which end with STEP_DONE; NULL if OPARI2 is needed and fails. */
const struct step *recipe_for(enum leaf leaf, GError **error);

const struct step *recipe_without_hooks(void);

#endif
