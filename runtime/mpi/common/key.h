/* key.h: the hash from which all ranks compute the same keys for communicators and channels. */
#ifndef RUNTIME_MPI_COMMON_KEY_H
#define RUNTIME_MPI_COMMON_KEY_H

#include <stdint.h>

/* Folds a word into a key. Unlike base's hash_word, it keeps pairs of small numbers apart. It must not change: the ranks
 * of one job may be linked with different releases. */
static inline uint64_t key_add(uint64_t hash, uint64_t word)
{
	hash = (hash + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
	hash = ((hash ^ hash >> 31) + word) * 0xbf58476d1ce4e5b9;
	hash = (hash ^ hash >> 32) * 0x94d049bb133111eb;
	return hash ^ hash >> 29;
}

#endif
