/* tickproof.h: lets `tickproof verify --exec` check a C99 or C++ timer.
 *
 * Compile every file with `-include tickproof.h` (MSVC: /FItickproof.h), and the
 * timer's calls of QueryPerformanceCounter, GetTickCount and the like read the
 * simulated machine. Where there is no windows.h, put an empty one on the
 * include path. Then add one file that serves the timer:
 *
 *     #define TICKPROOF_IMPLEMENTATION
 *     #include "tickproof.h"
 *     #include "my_timer.h"
 *
 *     const char tickproof_handshake[] = "resolution=1us bits=32 bound=101ms steps=1";
 *
 *     int main() {
 *         MyTimer timer;
 *         for (;;) {
 *             if (tickproof_next() == TICKPROOF_RESET) timer.reset();
 *             else tickproof_answer(timer.microseconds());
 *         }
 *     }
 *
 * All calls must come from one thread at a time. Whatever the program prints to
 * standard output goes to standard error. Define TICKPROOF_NO_STAND_INS to leave
 * the Windows names and clock() alone. docs/protocol.md has the rest.
 */
#ifndef TICKPROOF_H
#define TICKPROOF_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The program defines this: the handshake's keys, or "" for the defaults. */
extern const char tickproof_handshake[];

typedef enum { TICKPROOF_READ, TICKPROOF_RESET } tickproof_command;

/* Reports that the timer has been made or reset, if it was, and waits for the
 * next command. When the run is over, it ends the process. */
tickproof_command tickproof_next(void);

/* Answers TICKPROOF_READ, in units of the handshake's resolution. */
void tickproof_answer(int64_t reading);

/* The simulated machine. Static initializers may call it too. */

typedef struct {
    int counter_bits, tick_bits;
    uint64_t tick_unit_ns, tick_step_ns;
} tickproof_machine_traits;

tickproof_machine_traits tickproof_traits(void);
uint64_t tickproof_counter(void);
uint64_t tickproof_frequency(void);
uint64_t tickproof_tick(void);    /* in the machine's own unit and width */
uint64_t tickproof_tick_ms(void); /* in milliseconds, and widened to 64 bits */
uint64_t tickproof_cpu_ns(void);
uint64_t tickproof_cores(void);   /* the mask of those allowed */
uint64_t tickproof_pin(int core); /* returns the mask it replaced, or 0 if refused */
void tickproof_unpin(void);

/* Pins to a mask of one core; any wider mask unpins. Returns the previous mask,
 * or 0 if refused. */
uint64_t tickproof_set_affinity(uint64_t mask);

#ifdef __cplusplus
}
#endif

/* ---- Stand-ins for Windows ---- */

#ifndef TICKPROOF_NO_STAND_INS

/* The real declarations come first, so that the macros below rename only uses. */
#include <time.h>
#ifdef __cplusplus
#include <ctime>
#endif

#ifdef _WIN32
#include <windows.h>
#include <mmsystem.h>
#else
/* These have their widths on Windows, where long has 32 bits. */
typedef int BOOL;
typedef unsigned int UINT, MMRESULT;
typedef int32_t LONG;
typedef uint32_t ULONG, DWORD;
typedef long long LONGLONG, LONG64, INT64;
typedef unsigned long long ULONGLONG, ULONG64, UINT64, DWORD64;
typedef uintptr_t ULONG_PTR, DWORD_PTR, *PDWORD_PTR;
typedef void *HANDLE;
typedef struct { DWORD dwLowDateTime, dwHighDateTime; } FILETIME, *LPFILETIME;

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define TICKPROOF_HALVES(High) struct { High HighPart; DWORD LowPart; }
#else
#define TICKPROOF_HALVES(High) struct { DWORD LowPart; High HighPart; }
#endif
__extension__ typedef union {
    __extension__ TICKPROOF_HALVES(LONG);
    TICKPROOF_HALVES(LONG) u;
    LONGLONG QuadPart;
} LARGE_INTEGER, *PLARGE_INTEGER;
__extension__ typedef union {
    __extension__ TICKPROOF_HALVES(DWORD);
    TICKPROOF_HALVES(DWORD) u;
    ULONGLONG QuadPart;
} ULARGE_INTEGER;

#define __int64 long long
#define WINAPI
#define TIMERR_NOERROR 0
#ifndef TRUE
#define TRUE 1
#define FALSE 0
#endif

static inline HANDLE GetCurrentProcess(void) { return (HANDLE)(intptr_t)-1; }
static inline HANDLE GetCurrentThread(void) { return (HANDLE)(intptr_t)-2; }
#endif /* _WIN32 */

static inline BOOL WINAPI tickproof_QueryPerformanceCounter(LARGE_INTEGER *counter) {
    counter->QuadPart = (LONGLONG)tickproof_counter();
    return TRUE;
}

static inline BOOL WINAPI tickproof_QueryPerformanceFrequency(LARGE_INTEGER *frequency) {
    frequency->QuadPart = (LONGLONG)tickproof_frequency();
    return TRUE;
}

static inline DWORD WINAPI tickproof_GetTickCount(void) { return (DWORD)tickproof_tick_ms(); }
static inline ULONGLONG WINAPI tickproof_GetTickCount64(void) { return tickproof_tick_ms(); }

/* The scenario sets the tick's period, so asking for another changes nothing. */
static inline MMRESULT WINAPI tickproof_timePeriod(UINT period_ms) {
    (void)period_ms;
    return TIMERR_NOERROR;
}

static inline BOOL WINAPI tickproof_GetProcessAffinityMask(HANDLE process, DWORD_PTR *allowed, DWORD_PTR *all) {
    (void)process;
    *allowed = *all = (DWORD_PTR)tickproof_cores();
    return TRUE;
}

static inline DWORD_PTR WINAPI tickproof_SetThreadAffinityMask(HANDLE thread, DWORD_PTR mask) {
    (void)thread;
    return (DWORD_PTR)tickproof_set_affinity(mask);
}

/* The whole CPU clock counts as user time. */
static inline BOOL WINAPI tickproof_GetProcessTimes(HANDLE process, FILETIME *created, FILETIME *exited,
                                                    FILETIME *kernel, FILETIME *user) {
    const FILETIME zero = {0, 0};
    const uint64_t used = tickproof_cpu_ns() / 100;
    (void)process;
    *created = *exited = *kernel = zero;
    user->dwLowDateTime = (DWORD)used;
    user->dwHighDateTime = (DWORD)(used >> 32);
    return TRUE;
}

static inline clock_t tickproof_clock(void) {
    return (clock_t)(tickproof_cpu_ns() / (uint64_t)(1000000000 / CLOCKS_PER_SEC));
}
#ifdef __cplusplus
namespace std { using ::tickproof_clock; }
#endif

#define QueryPerformanceCounter tickproof_QueryPerformanceCounter
#define QueryPerformanceFrequency tickproof_QueryPerformanceFrequency
#define GetTickCount tickproof_GetTickCount
#define GetTickCount64 tickproof_GetTickCount64
#define timeGetTime tickproof_GetTickCount
#define timeBeginPeriod tickproof_timePeriod
#define timeEndPeriod tickproof_timePeriod
#define GetProcessAffinityMask tickproof_GetProcessAffinityMask
#define SetThreadAffinityMask tickproof_SetThreadAffinityMask
#define GetProcessTimes tickproof_GetProcessTimes
#define clock tickproof_clock

#endif /* TICKPROOF_NO_STAND_INS */
#endif /* TICKPROOF_H */

/* ---- Implementation ----
 * It is outside the include guard, since -include has read this file already. */

#if defined(TICKPROOF_IMPLEMENTATION) && !defined(TICKPROOF_IMPLEMENTED)
#define TICKPROOF_IMPLEMENTED

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef _WIN32
#include <io.h>
#define TICKPROOF_POSIX(name) _##name
#else
#include <unistd.h>
#define TICKPROOF_POSIX(name) name
#endif

static struct {
    int connected;
    int out;         /* the real standard output */
    int owes_ok;     /* to "new" or "reset" */
    char unsent[1024];
    unsigned unsent_length;
    char line[1024]; /* the last one received */
} tickproof_link;

/* Destructors are not run: they might ask for a clock that is no longer there. */
static void tickproof_exit(int status) {
    fflush(NULL);
    _Exit(status);
}

static void tickproof_fail(const char *why) {
    fprintf(stderr, "tickproof.h: %s\n", why);
    tickproof_exit(2);
}

static void tickproof_flush(void) {
    const char *next = tickproof_link.unsent;
    while (tickproof_link.unsent_length > 0) {
        const long n = (long)TICKPROOF_POSIX(write)(tickproof_link.out, next, tickproof_link.unsent_length);
        if (n < 0 && errno == EINTR) continue;
        if (n <= 0) tickproof_fail("cannot write to the harness");
        next += n;
        tickproof_link.unsent_length -= (unsigned)n;
    }
}

/* Text is held until a reply is needed, so that "unpin" costs no system call. */
static void tickproof_send(const char *text) {
    for (; *text != '\0'; text++) {
        if (tickproof_link.unsent_length == sizeof tickproof_link.unsent) tickproof_flush();
        tickproof_link.unsent[tickproof_link.unsent_length++] = *text;
    }
}

/* The harness sends one line and then waits, so a read never holds part of the next. */
static const char *tickproof_receive(void) {
    char *const line = tickproof_link.line;
    unsigned length = 0;
    tickproof_flush();
    while (length == 0 || line[length - 1] != '\n') {
        const unsigned room = (unsigned)sizeof tickproof_link.line - length;
        const long n = (long)TICKPROOF_POSIX(read)(0, line + length, room);
        if (n < 0 && errno == EINTR) continue;
        if (n < 0 || room == 0) tickproof_fail("cannot read from the harness");
        if (n == 0) tickproof_exit(0);
        length += (unsigned)n;
    }
    line[length - 1] = '\0';
    return line;
}

/* Where it can, this runs before any static initializer has printed. */
#if defined(__GNUC__) && !defined(__APPLE__)
__attribute__((constructor(101)))
#endif
static void tickproof_connect(void) {
    if (tickproof_link.connected) return;
    tickproof_link.connected = 1;
    tickproof_link.out = TICKPROOF_POSIX(dup)(1);
    if (tickproof_link.out < 0 || TICKPROOF_POSIX(dup2)(2, 1) < 0) tickproof_fail("cannot take over standard output");
    setvbuf(stdout, NULL, _IONBF, 0); /* so that a crash loses nothing */

    tickproof_send("tickproof 1 ");
    tickproof_send(tickproof_handshake);
    tickproof_send("\n");
    if (strcmp(tickproof_receive(), "new") != 0) tickproof_fail("run this program with tickproof verify --exec");
    tickproof_link.owes_ok = 1;
}

static const char *tickproof_ask(const char *request) {
    tickproof_connect();
    tickproof_send(request);
    return tickproof_receive();
}

static uint64_t tickproof_ask_number(const char *request) { return strtoull(tickproof_ask(request), NULL, 10); }

tickproof_command tickproof_next(void) {
    const char *command;
    tickproof_connect();
    command = tickproof_ask(tickproof_link.owes_ok ? "ok\n" : "");
    tickproof_link.owes_ok = strcmp(command, "reset") == 0;
    if (!tickproof_link.owes_ok && strcmp(command, "read") != 0) tickproof_fail("unknown command");
    return tickproof_link.owes_ok ? TICKPROOF_RESET : TICKPROOF_READ;
}

void tickproof_answer(int64_t reading) {
    char line[32];
    snprintf(line, sizeof line, "elapsed %lld\n", (long long)reading);
    tickproof_send(line);
}

uint64_t tickproof_counter(void) { return tickproof_ask_number("counter\n"); }
uint64_t tickproof_frequency(void) { return tickproof_ask_number("frequency\n"); }
uint64_t tickproof_tick(void) { return tickproof_ask_number("tick\n"); }
uint64_t tickproof_cpu_ns(void) { return tickproof_ask_number("cpu\n"); }
uint64_t tickproof_cores(void) { return tickproof_ask_number("cores\n"); }

tickproof_machine_traits tickproof_traits(void) {
    tickproof_machine_traits traits;
    char *rest;
    traits.counter_bits = (int)strtol(tickproof_ask("traits\n"), &rest, 10);
    traits.tick_bits = (int)strtol(rest, &rest, 10);
    traits.tick_unit_ns = strtoull(rest, &rest, 10);
    traits.tick_step_ns = strtoull(rest, &rest, 10);
    return traits;
}

/* Whole milliseconds, which wrap at 64 bits, and the nanoseconds left over. */
typedef struct { uint64_t ms, ns; } tickproof_span;

static tickproof_span tickproof_span_of(uint64_t units, uint64_t unit_ns) {
    const uint64_t million = 1000000, rest_ns = units % million * (unit_ns % million);
    tickproof_span span;
    span.ms = units * (unit_ns / million) + units / million * (unit_ns % million) + rest_ns / million;
    span.ns = rest_ns % million;
    return span;
}

/* Each step is taken the shortest way round, so that the machine's own wraps do
 * not show, while a tick that steps back still does. */
uint64_t tickproof_tick_ms(void) {
    static tickproof_machine_traits traits;
    static tickproof_span total;
    static uint64_t last;
    const int first = traits.tick_bits == 0;
    uint64_t mask, tick, ahead;
    tickproof_span step;

    if (first) traits = tickproof_traits();
    mask = ~(uint64_t)0 >> (64 - traits.tick_bits);
    tick = tickproof_tick();
    ahead = (tick - last) & mask;
    if (first || ahead <= mask / 2 + 1) {
        step = tickproof_span_of(ahead, traits.tick_unit_ns);
        total.ms += step.ms;
        total.ns += step.ns;
    } else {
        step = tickproof_span_of((last - tick) & mask, traits.tick_unit_ns);
        total.ms -= step.ms + 1; /* borrowed, so that ns stays positive */
        total.ns += 1000000 - step.ns;
    }
    total.ms += total.ns / 1000000;
    total.ns %= 1000000;
    last = tick;
    return total.ms;
}

/* The mask of the thread while it is pinned, or else 0. */
static uint64_t tickproof_pinned;

uint64_t tickproof_pin(int core) {
    char request[32];
    uint64_t previous;
    if (core < 0 || core > 63) return 0;
    snprintf(request, sizeof request, "pin %d\n", core);
    previous = tickproof_ask_number(request);
    if (previous != 0) tickproof_pinned = (uint64_t)1 << core;
    return previous;
}

void tickproof_unpin(void) {
    if (tickproof_pinned != 0) tickproof_send("unpin\n");
    tickproof_pinned = 0;
}

uint64_t tickproof_set_affinity(uint64_t mask) {
    static uint64_t original; /* from before the pin; restoring it unpins, even if it is one core */
    const uint64_t pinned = tickproof_pinned;
    uint64_t previous;
    int core = 0;

    if (mask == 0) return 0;
    if ((mask & (mask - 1)) != 0 || (pinned != 0 && mask == original)) {
        tickproof_unpin();
        return pinned != 0 ? pinned : tickproof_cores();
    }
    while (mask >> core != 1) core++;
    previous = tickproof_pin(core);
    if (pinned == 0) original = previous;
    return previous;
}

#endif /* TICKPROOF_IMPLEMENTATION */
