/* This header is included before each of a program's files. It declares the functions of
 * stand_ins.c that the rewritten source and the header `random` call. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Return one of `count` outcomes, as rand() % count does, in a way that the audit can list. */
int unbeatable_choose(long long count);

/* Return 64 random bits, and report them as hidden randomness. */
unsigned long long unbeatable_draw(void);

/* Return 64 bits of the system's entropy. They are hidden randomness unless they become a seed. */
unsigned long long unbeatable_entropy(void);

/* Report that the last reading of entropy or of the clock became a generator's seed.
 * A seed sequence takes all the entropy that was read before it. */
void unbeatable_seed(int is_a_sequence);

#ifdef __cplusplus
}
#endif

/* This macro takes the place of rand() % (count), and has the same type. */
#define UNBEATABLE_BELOW(...) ((__typeof__(0 % (__VA_ARGS__)))unbeatable_choose(__VA_ARGS__))
