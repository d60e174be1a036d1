/* c_size.h: estimates from tokens what list-functions finds with libclang: a function's statements, loops and calls. */
#ifndef INSTRUMENTER_REWRITE_C_C_SIZE_H
#define INSTRUMENTER_REWRITE_C_C_SIZE_H

#include "instrumenter/rewrite/c/token.h"

/* `open` is the brace that begins the routine's body. */
void c_size_estimate(const struct token *open, struct routine *routine);

#endif
