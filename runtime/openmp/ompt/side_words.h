/* side_words.h: our words for regions and tasks while another tool has the library's own. Any thread may call these. */
#ifndef RUNTIME_OPENMP_OMPT_SIDE_WORDS_H
#define RUNTIME_OPENMP_OMPT_SIDE_WORDS_H

#include <stdint.h>

/* A task's two words are found by the address of the library's word for it. */
enum side_word_kind { SIDE_WORD_TASK, SIDE_WORD_FORKED_TEAM };

/* A word is 0 until it is stored, and storing 0 frees it. */
uint64_t side_word_load(const void *task, enum side_word_kind kind);
void side_word_store(const void *task, enum side_word_kind kind, uint64_t word);

#endif
