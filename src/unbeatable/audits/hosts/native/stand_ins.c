/* Linked into a C or C++ program, so that it neither pauses nor holds back its output, and so that
 * its chance is seen. Each function is weak: one of the program's own of the same name wins. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#define WEAK /* There, a weak function does not take the place of the library's. */
#else
#define WEAK __attribute__((weak))
#endif

__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }

static char plan[1024], *planned;
static unsigned long long state;

/* The audit writes the turn's number, a seed and any planned choices to a file. */
static int draw(void) {
    static FILE *file;
    static long last_turn = -1;
    char text[sizeof plan] = "", *rest;
    if (!file && (file = fopen(getenv("UNBEATABLE_SEED"), "r"))) setvbuf(file, NULL, _IONBF, 0);
    if (file && !fseek(file, 0, SEEK_SET)) fread(text, 1, sizeof text - 1, file);
    long turn = strtol(text, &rest, 10);
    if (turn != last_turn) {
        last_turn = turn;
        state = strtoull(strcpy(plan, rest), &planned, 10) * 16 + turn;
    }
    unsigned long long z = state += 0x9E3779B97F4A7C15ull; /* SplitMix64 */
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ z >> 27) * 0x94D049BB133111EBull;
    return (int)((z ^ z >> 31) % (RAND_MAX + 1ull));
}

/* Each draw is told among the program's output; see terminal.py. */
WEAK int rand(void) {
    putchar(1);
    return draw();
}

/* This takes the place of rand() % count. */
int unbeatable_choose(int count) {
    int choice = draw() % count;
    char *end;
    long wanted = strtol(planned, &end, 10);
    if (end != planned) choice = wanted % count;
    planned = end;
    printf("\2%d/%d\3", choice, count);
    return choice;
}

WEAK void srand(unsigned seed) {}

/* Games use this to clear the screen, to colour it and to pause. */
WEAK int system(const char *command) { return 0; }

#ifndef _WIN32
struct timespec;
WEAK long random(void) { return rand(); }
WEAK unsigned sleep(unsigned seconds) { return 0; }
WEAK int usleep(unsigned microseconds) { return 0; }
WEAK int nanosleep(const struct timespec *wanted, struct timespec *left) { return 0; }
#endif
