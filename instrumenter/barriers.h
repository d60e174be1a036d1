/* barriers.h: sends an object's calls of OpenMP's barriers through the runtime (pomp2/barrier). */
#ifndef INSTRUMENTER_BARRIERS_H
#define INSTRUMENTER_BARRIERS_H

/* An object that objcopy cannot change stays as it is, and still works. */
void barriers_divert(const char *object);

#endif
