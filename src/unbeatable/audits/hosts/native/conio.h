/* This header stands in for the console functions of DOS and Windows. A key is typed as a line. */
#pragma once
#include <stdio.h>

static inline int getch(void) {
    int key = getchar();
    for (int rest = key; rest != '\n' && rest != EOF;) rest = getchar();
    return key == '\n' ? '\r' : key;
}

static inline int kbhit(void) { return 0; }
static inline void clrscr(void) {}

#define _kbhit kbhit
#define _getch getch
#define getche getch
#define _getche getch
