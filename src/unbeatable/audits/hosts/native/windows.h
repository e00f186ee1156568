/* This header stands in for the pauses, sounds and colours of Windows. Each of them does nothing. */
#pragma once
#include <stdlib.h>
#include <string.h>

typedef void *HANDLE;
typedef unsigned short WORD;
typedef unsigned long DWORD;
typedef struct { short X, Y; } COORD;

#define STD_OUTPUT_HANDLE 0
#define GetStdHandle(...) ((HANDLE)0)
#define Sleep(...) ((void)0)
#define Beep(...) ((void)0)
#define SetConsoleTextAttribute(...) ((void)0)
#define SetConsoleCursorPosition(...) ((void)0)
#define SetConsoleTitle(...) ((void)0)
#define SetConsoleOutputCP(...) ((void)0)
