/* This header stands in for the pauses, sounds, colours and console of Windows. Each function does
 * nothing, so a board that is drawn by moving the cursor may not be readable. */
#pragma once
#include <stdlib.h>
#include <string.h>

typedef void *HANDLE, *HWND;
typedef int BOOL;
typedef short SHORT;
typedef unsigned short WORD;
typedef unsigned int UINT;
typedef unsigned long DWORD;
typedef size_t SIZE_T;
typedef char TCHAR;
typedef struct { short X, Y; } COORD;
typedef struct { long left, top, right, bottom; } RECT;
typedef struct { short Left, Top, Right, Bottom; } SMALL_RECT;
typedef struct { DWORD dwSize; BOOL bVisible; } CONSOLE_CURSOR_INFO;
typedef struct {
    COORD dwSize, dwCursorPosition;
    WORD wAttributes;
    SMALL_RECT srWindow;
} CONSOLE_SCREEN_BUFFER_INFO;

enum { FOREGROUND_BLUE = 1, FOREGROUND_GREEN = 2, FOREGROUND_RED = 4, FOREGROUND_INTENSITY = 8 };
enum { BACKGROUND_BLUE = 16, BACKGROUND_GREEN = 32, BACKGROUND_RED = 64, BACKGROUND_INTENSITY = 128 };

#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif
#define TEXT(text) text
#define CP_UTF8 0
#define STD_INPUT_HANDLE 0
#define STD_OUTPUT_HANDLE 0
#define INVALID_HANDLE_VALUE ((HANDLE)-1)
#define ENABLE_VIRTUAL_TERMINAL_PROCESSING 0
#define GetStdHandle(...) ((HANDLE)0)
#define GetConsoleWindow() ((HWND)0)
#define GetWindowRect(window, place) (memset(place, 0, sizeof *(place)), 1)
#define GetConsoleScreenBufferInfo GetWindowRect
#define GetConsoleCursorInfo GetWindowRect
#define GetConsoleMode GetWindowRect
#define Sleep(...) 1
#define Beep(...) 1
#define MoveWindow(...) 1
#define FillConsoleOutputAttribute(...) 1
#define FillConsoleOutputCharacter(...) 1
#define SetConsoleCursorInfo(...) 1
#define SetConsoleCursorPosition(...) 1
#define SetConsoleMode(...) 1
#define SetConsoleOutputCP(...) 1
#define SetConsoleTextAttribute(...) 1
#define SetConsoleTitle(...) 1
#define SetConsoleTitleA(...) 1
