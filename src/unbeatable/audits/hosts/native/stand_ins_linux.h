/* This part of stand_ins.c needs Linux and glibc. It forks the program when the host asks, watches
 * the files that the program opens, and reports where the program crashes. */

#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

long syscall(long number, ...);

/* The host asks for a fork with this signal, which is _FORK_SIGNAL in processes.py. */
#define FORK_SIGNAL 63

/* Fork now, and again at each further signal. The parent stays in this handler, and each child
 * returns to the read that the signal interrupted.
 * The system call is made directly, because a game may well have its own function named fork. */
static void fork_at_each_signal(int number) {
    int error = errno;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    for (long child; (child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) != 0;) {
        while (sigwaitinfo(&signals, NULL) < 0) continue;
        if (child > 0) waitpid(child, NULL, 0);
    }
    errno = error;
}

/* A program that has written a file is not forked again, because a fork does not copy the file. */
static void notice_a_file(const char *path, int is_written) {
    if (is_written) sigaction(FORK_SIGNAL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    if (path && (!strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random"))) unbeatable_entropy();
}

static FILE *open_a_stream(const char *path, const char *mode) {
    FILE *(*real)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen64");
    notice_a_file(path, strpbrk(mode, "wa+") != NULL);
    return real(path, mode);
}

WEAK FILE *fopen(const char *path, const char *mode) { return open_a_stream(path, mode); }
WEAK FILE *fopen64(const char *path, const char *mode) { return open_a_stream(path, mode); }

WEAK int open(const char *path, int flags, ...) {
    int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, "open");
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    notice_a_file(path, flags & 3); /* These two bits are O_WRONLY and O_RDWR. */
    return real(path, flags, mode);
}

/* Report each address on the stack that is in the program's own file, and then die of the signal. */
static void report_a_crash(int number) {
    extern char __executable_start[], __etext[];
    void *frames[40];
    int count = backtrace(frames, 40);
    /* Two frames belong to the signal. The third crashed, and the rest point just past a call. */
    for (int at = 2; at < count; at++) {
        char *address = (char *)frames[at] - (at > 2), text[32];
        if (address < __executable_start || address >= __etext) continue;
        long offset = (long)address - _r_debug.r_map->l_addr;
        syscall(SYS_write, 1, text, snprintf(text, sizeof text, "\2a%ld\3", offset));
    }
    raise(number);
}

__attribute__((constructor(101))) static void handle_signals(void) {
    static char spare_stack[1 << 16]; /* A crash may have used up the program's own stack. */
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    struct sigaction on_crash = {.sa_handler = report_a_crash, .sa_flags = SA_ONSTACK | SA_RESETHAND};
    void *frame;
    backtrace(&frame, 1); /* The first call loads a library, which is not safe after a crash. */
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    for (int at = 0; at < sizeof crashes / sizeof *crashes; at++) sigaction(crashes[at], &on_crash, NULL);
    sigaction(FORK_SIGNAL, &(struct sigaction){.sa_handler = fork_at_each_signal, .sa_flags = SA_RESTART}, NULL);
}
