/* Writes isopass traces from any compiler. docs/c-api.md is the manual, and docs/trace-format.md describes the file.
 *
 * Any thread may call any function. None unwinds, and each does nothing if its trace is NULL or closed. Text is
 * copied before a call returns. Zero is the default of every field, so start a struct with `= {0}` or `{}`.
 *
 * The ABI is stable: these structs never change, and later versions only add functions and flags. */

#ifndef ISOPASS_TRACE_H
#define ISOPASS_TRACE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A trace that is being written. The handle stays valid until the process ends. */
typedef struct isopass_trace isopass_trace;

/* UTF-8, with no need of a NUL at its end. Empty means unknown. */
typedef struct isopass_text {
    const char *data;
    size_t size;
} isopass_text;

static inline isopass_text isopass_text_of(const char *string) {
    isopass_text text = {string, strlen(string)};
    return text;
}

/* How much a trace holds. */
enum {
    ISOPASS_DETAIL_PASSES = 1,   /* Spans, but no rewrites */
    ISOPASS_DETAIL_REWRITES = 2, /* Also each rewrite's totals in each pass run. The default. */
    ISOPASS_DETAIL_ALL = 3       /* Also a span for each attempt at a rewrite */
};

/* Flags of isopass_trace_options. */
enum {
    /* Brings the file up to date when a fatal signal comes, and then does what the signal did before. */
    ISOPASS_TRACE_CATCH_SIGNALS = 1
};

typedef struct isopass_trace_options {
    uint32_t detail;  /* An ISOPASS_DETAIL_ value, or 0 for the default */
    uint32_t threads; /* How many threads the compiler works on, or 0 for one a core */
    uint32_t flags;
} isopass_trace_options;

/* Starts a trace. If `path` is a folder or ends in a slash, each process gets a file PROGRAM-PID.json in it.
 * Otherwise it is the file, and a process that finds another one writing it takes STEM.PID.json beside it.
 * `options` may be NULL. On failure it returns NULL and sets errno. */
isopass_trace *isopass_trace_open(const char *path, const isopass_trace_options *options);

/* The process's one trace at the path in ISOPASS_TRACE, or NULL if that is unset or empty. The first call opens it
 * with ISOPASS_TRACE_CATCH_SIGNALS, and prints a line to stderr if it cannot. ISOPASS_TRACE_DETAIL (passes,
 * rewrites or all) overrides the detail of `options`, which may be NULL. */
isopass_trace *isopass_trace_from_environment(const isopass_trace_options *options);

/* The trace's ISOPASS_DETAIL_ value, or 0 if it is NULL or closed. */
uint32_t isopass_trace_detail(const isopass_trace *trace);

/* Flags of isopass_span. */
enum {
    /* The span runs a nested pipeline over all its anchors. Its tasks have the tag "pipeline". */
    ISOPASS_SPAN_NESTED = 1,
    /* `ops_before` is known. */
    ISOPASS_SPAN_HAS_OPS = 2,
    /* One attempt at a pattern (tag "apply-pattern"), a fold (tag "fold") or another small change. It counts towards
     * the totals of the pass around it. It is a span in the file only at ISOPASS_DETAIL_ALL, or if it never ends,
     * so below that detail only `tag`, `name` and `symbol` are read. */
    ISOPASS_SPAN_REWRITE = 4
};

typedef struct isopass_span {
    isopass_text tag;    /* Its kind: "pass-execution", "pipeline", "analysis", "parse", or your own */
    isopass_text name;   /* For a pass, its command-line name. Quickest if its address is the same each time. */
    isopass_text op;     /* The op that it acts on */
    isopass_text symbol; /* The nearest function or other symbol, without "@" */
    isopass_text file;   /* Where the op is, with `line` and `column` */
    uint32_t line;
    uint32_t column;
    uint64_t parent;     /* Makes the span a task of the one with this isopass_trace_span_id, and records CPU time */
    uint64_t ops_before; /* For a pass, the ops under its anchor */
    uint32_t flags;
} isopass_span;

/* Begins a span inside this thread's innermost open one. */
void isopass_trace_begin(isopass_trace *trace, const isopass_span *span);

/* A number for this thread's innermost open span, which its tasks on any thread give as their `parent`.
 * It is 0 if there is no such span. */
uint64_t isopass_trace_span_id(isopass_trace *trace);

/* Add a member to the `args` of this thread's innermost open span. A key that the format gives a meaning to, such
 * as "id", becomes "field.id". */
void isopass_trace_add_text(isopass_trace *trace, isopass_text key, isopass_text value);
void isopass_trace_add_integer(isopass_trace *trace, isopass_text key, int64_t value);

/* Flags of isopass_trace_end. With neither of the first two, the trace says that it is unknown. */
enum {
    ISOPASS_END_CHANGED = 1,   /* The pass changed the IR, or the rewrite hit */
    ISOPASS_END_UNCHANGED = 2, /* It did not */
    ISOPASS_END_FAILED = 4,
    ISOPASS_END_HAS_OPS = 8 /* `ops_after` is known */
};

/* Ends this thread's innermost open span, if it has one. */
void isopass_trace_end(isopass_trace *trace, uint32_t flags, uint64_t ops_after);

/* Sets a series of a counter from now on. Reports read the series "live" of the counter "ops" as the size of the
 * whole IR. The counter "memory" is kept by the library. */
void isopass_trace_counter(isopass_trace *trace, isopass_text name, isopass_text series, int64_t value);

/* Waits until the file holds all that was recorded so far, as is needed before _exit or exec. The trace goes on.
 * It returns 0, or the errno of the first write that failed. */
int isopass_trace_flush(isopass_trace *trace);

/* Ends the trace without waiting for other threads; open spans are marked "unfinished". `exit` does so for every
 * open trace. It returns 0, or the errno of the first write that failed. */
int isopass_trace_close(isopass_trace *trace);

#ifdef __cplusplus
}
#endif

#endif
