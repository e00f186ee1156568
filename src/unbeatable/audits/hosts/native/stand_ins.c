/* This file is linked into every C or C++ program. It keeps the program from pausing or holding
 * back its output, and reports the program's randomness in notes, which notes.py reads.
 * Each library function here is weak, so a program's own function of the same name wins. */

#define _GNU_SOURCE
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "randomness.h"

#ifdef _WIN32
#define WEAK /* On Windows, a weak function does not take the place of the library's. */
#else
#define WEAK __attribute__((weak))
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <time.h>
#endif

/* A turn reports at most this many choices, and this many readings of the clock. That is one more
 * than LONGEST_RECORD in protocol.py, so the host can tell that its record is not whole. */
#define MOST_NOTES 65

/* The plan file has this size, which is _PLAN_BYTES in terminal.py. */
#define PLAN_BYTES 1024

/* The host writes a plan for each turn: a serial number, a seed, and any planned choices. */
static char *plan;
static FILE *plan_file;

/* This state is reset at the start of each turn. */
static struct {
    long serial;
    unsigned long long state;
    char *planned;
    int choices, clock_readings, has_drawn;
    int unused_entropy; /* This many readings of entropy have not become a seed. */
    long entropy_note;  /* This note reported the first of those readings. */
    long clock_note;    /* This note reported the last reading, if that was of the clock. */
} turn;

static long last_note;

static void note(char kind, long number) { printf("\2%c%ld\3", kind, number); }

static void open_the_plan(void) {
    static char copy[PLAN_BYTES];
    const char *name = getenv("UNBEATABLE_PLAN");
    plan = copy;
    if (!name || !(plan_file = fopen(name, "rb"))) return;
    setvbuf(plan_file, NULL, _IONBF, 0);
#ifndef _WIN32
    char *mapped = mmap(NULL, PLAN_BYTES, PROT_READ, MAP_SHARED, fileno(plan_file), 0);
    if (mapped == MAP_FAILED) return;
    plan = mapped;
    fclose(plan_file);
    plan_file = NULL;
#endif
}

/* Reset the turn's state if the host has written a new plan. */
static void follow_the_plan(void) {
    char *rest;
    if (!plan) open_the_plan();
    if (plan_file && !fseek(plan_file, 0, SEEK_SET)) fread(plan, 1, PLAN_BYTES - 1, plan_file);
    long serial = strtol(plan, &rest, 10);
    if (turn.planned && serial == turn.serial) return;
    memset(&turn, 0, sizeof turn);
    turn.serial = serial;
    turn.state = strtoull(rest, &turn.planned, 10);
}

/* Return the next output of SplitMix64. */
static unsigned long long next_bits(void) {
    follow_the_plan();
    unsigned long long z = turn.state += 0x9E3779B97F4A7C15ull;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ z >> 27) * 0x94D049BB133111EBull;
    return z ^ z >> 31;
}

unsigned long long unbeatable_draw(void) {
    unsigned long long bits = next_bits();
    if (!turn.has_drawn) note('d', ++last_note);
    turn.has_drawn = 1;
    return bits;
}

unsigned long long unbeatable_entropy(void) {
    unsigned long long bits = next_bits();
    if (!turn.unused_entropy++) note('d', turn.entropy_note = ++last_note);
    turn.clock_note = 0;
    return bits;
}

void unbeatable_seed(int is_a_sequence) {
    follow_the_plan();
    if (turn.clock_note) note('s', turn.clock_note);
    if (turn.unused_entropy && (is_a_sequence || !turn.clock_note)) {
        turn.unused_entropy = is_a_sequence ? 0 : turn.unused_entropy - 1;
        if (!turn.unused_entropy) note('s', turn.entropy_note);
    }
    turn.clock_note = 0;
}

int unbeatable_choose(long long count) {
    /* A count of 0 divides by zero here, just as the program's own expression would have. */
    if (count < 1 || count > RAND_MAX) return rand() % count;
    int choice = next_bits() % count;
    char *end;
    long wanted = strtol(turn.planned, &end, 10);
    if (end != turn.planned) choice = wanted % count;
    turn.planned = end;
    if (turn.choices < MOST_NOTES) turn.choices++, printf("\2%d/%d\3", choice, (int)count);
    return choice;
}

WEAK int rand(void) { return unbeatable_draw() % (RAND_MAX + 1ull); }
WEAK int rand_s(unsigned *value) { return *value = unbeatable_draw(), 0; }
WEAK void srand(unsigned seed) { unbeatable_seed(0); }

/* Games call this to clear the screen, to colour it and to pause. */
WEAK int system(const char *command) { return 0; }

__attribute__((constructor(101))) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }

#ifndef _WIN32
WEAK unsigned sleep(unsigned seconds) { return 0; }
WEAK int usleep(unsigned microseconds) { return 0; }
WEAK int nanosleep(const struct timespec *wanted, struct timespec *left) { return 0; }

WEAK long random(void) { return unbeatable_draw() >> 33; }
WEAK long lrand48(void) { return unbeatable_draw() >> 33; }
WEAK long nrand48(unsigned short state[3]) { return unbeatable_draw() >> 33; }
WEAK long mrand48(void) { return (int32_t)unbeatable_draw(); }
WEAK long jrand48(unsigned short state[3]) { return (int32_t)unbeatable_draw(); }
WEAK double drand48(void) { return (unbeatable_draw() >> 11) * 0x1p-53; }
WEAK double erand48(unsigned short state[3]) { return (unbeatable_draw() >> 11) * 0x1p-53; }
WEAK int rand_r(unsigned *state) { return unbeatable_draw() % (RAND_MAX + 1ull); }
WEAK void srandom(unsigned seed) { unbeatable_seed(0); }
WEAK void srand48(long seed) { unbeatable_seed(0); }

static void fill_with_entropy(void *buffer, size_t size) {
    unbeatable_entropy();
    for (size_t at = 0; at < size; at++) ((char *)buffer)[at] = next_bits();
}

WEAK uint32_t arc4random(void) { return unbeatable_entropy(); }
WEAK void arc4random_buf(void *buffer, size_t size) { fill_with_entropy(buffer, size); }
WEAK int getentropy(void *buffer, size_t size) { return fill_with_entropy(buffer, size), 0; }
WEAK long getrandom(void *buffer, size_t size, unsigned flags) { return fill_with_entropy(buffer, size), size; }

WEAK uint32_t arc4random_uniform(uint32_t count) {
    return count > RAND_MAX ? unbeatable_draw() % count : count ? unbeatable_choose(count) : 0;
}

static int read_the_clock(clockid_t which, struct timespec *now) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real) real = dlsym(RTLD_NEXT, "clock_gettime");
    follow_the_plan();
    turn.clock_note = 0;
    if (turn.clock_readings < MOST_NOTES) turn.clock_readings++, note('c', turn.clock_note = ++last_note);
    return real(which, now);
}

WEAK int clock_gettime(clockid_t which, struct timespec *now) { return read_the_clock(which, now); }
WEAK int timespec_get(struct timespec *now, int base) { return read_the_clock(CLOCK_REALTIME, now) ? 0 : base; }

WEAK time_t time(time_t *copy) {
    struct timespec now;
    read_the_clock(CLOCK_REALTIME, &now);
    return copy ? *copy = now.tv_sec : now.tv_sec;
}

WEAK clock_t clock(void) {
    struct timespec now;
    read_the_clock(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (1000000000 / CLOCKS_PER_SEC);
}

WEAK int gettimeofday(struct timeval *result, void *zone) {
    struct timespec now;
    read_the_clock(CLOCK_REALTIME, &now);
    if (result) result->tv_sec = now.tv_sec, result->tv_usec = now.tv_nsec / 1000;
    return 0;
}
#endif

#if defined __linux__ && defined __GLIBC__
#include "stand_ins_linux.h"
#endif
