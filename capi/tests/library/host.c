/* A host that does to the library what its first argument names. */

#include <errno.h>
#include <isopass/trace.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MORE_THAN_A_LANE_HOLDS = 20000, WORKERS = 3 };

static isopass_trace *trace;
static pthread_barrier_t all_started;
static volatile sig_atomic_t handled;

static void begin(const char *tag, const char *name, uint32_t flags, uint64_t parent) {
    const isopass_span span = {.tag = isopass_text_of(tag),
                               .name = isopass_text_of(name),
                               .symbol = isopass_text_of("main"),
                               .parent = parent,
                               .flags = flags};
    isopass_trace_begin(trace, &span);
}

static void end(void) { isopass_trace_end(trace, 0, 0); }

static void run_pass(const char *name, int attempts) {
    begin("pass-execution", name, 0, 0);
    for (int attempt = 0; attempt < attempts; attempt++) {
        begin("apply-pattern", "Quick", ISOPASS_SPAN_REWRITE, 0);
        end();
    }
    end();
}

static void enter_pattern(void) {
    begin("pass-execution", "canonicalize", 0, 0);
    begin("apply-pattern", "Guilty", ISOPASS_SPAN_REWRITE, 0);
}

static void *run_task_for_ever(void *parent) {
    begin("pipeline", "task", 0, *(const uint64_t *)parent);
    run_pass("busy", 100);
    pthread_barrier_wait(&all_started);
    for (;;) {
        run_pass("busy", 100);
    }
    return NULL;
}

static void start_workers(void) {
    static uint64_t parent;
    begin("pass-execution", "nested", ISOPASS_SPAN_NESTED, 0);
    parent = isopass_trace_span_id(trace);
    pthread_barrier_init(&all_started, NULL, WORKERS + 1);
    for (int worker = 0; worker < WORKERS; worker++) {
        pthread_t thread;
        pthread_create(&thread, NULL, run_task_for_ever, &parent);
    }
    pthread_barrier_wait(&all_started);
}

static int recurse(const volatile char *outer) { /* NOLINT(misc-no-recursion): it is to overflow the stack. */
    volatile char frame[1024] = {0};
    return *outer ? 0 : recurse(frame) + frame[1];
}

static void *overflow_stack(void *unused) {
    enter_pattern();
    return recurse("") ? unused : NULL;
}

static void note_signal(int number) { handled = number; }

static void fork_with_threads_running(void) {
    start_workers();
    const pid_t child = fork();
    if (child == 0) {
        end();
        run_pass("in-child", MORE_THAN_A_LANE_HOLDS);
        exit(0);
    }
    int status = 1;
    waitpid(child, &status, 0);
    run_pass("in-parent", 1);
    exit(status != 0);
}

static void misuse(void) {
    const isopass_text nothing = {NULL, 5};
    end();
    isopass_trace_begin(trace, NULL);
    isopass_trace_add_text(trace, nothing, nothing);
    printf("%d", (int)isopass_trace_span_id(trace));
    begin("step", "bad \xff \"text\"", 0, 0);
    isopass_trace_add_integer(trace, isopass_text_of("id"), -4);
    isopass_trace_add_text(trace, isopass_text_of("note"), isopass_text_of("a\nb"));
    isopass_trace_counter(trace, isopass_text_of("ops"), isopass_text_of("live"), 12);
    isopass_trace_end(trace, ISOPASS_END_FAILED, 0);
    printf(" %u", isopass_trace_detail(trace));
    printf(" %d", isopass_trace_close(trace));
    printf(" %d", isopass_trace_close(trace));
    printf(" %u", isopass_trace_detail(trace));
    run_pass("too-late", MORE_THAN_A_LANE_HOLDS);
    trace = isopass_trace_open("missing/trace.json", NULL);
    printf(" %d", trace == NULL && errno == ENOENT);
    run_pass("no-trace", 1);
    trace = isopass_trace_open("/dev/full", NULL);
    run_pass("no-room", MORE_THAN_A_LANE_HOLDS);
    printf(" %d", isopass_trace_flush(trace) == ENOSPC && isopass_trace_close(trace) == ENOSPC);
}

int main(int count, char **words) {
    const char *scenario = count > 1 ? words[1] : "";
    const struct rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    (void)signal(SIGINT, note_signal);
    (void)signal(SIGHUP, SIG_IGN);
    trace = isopass_trace_from_environment(NULL);

    if (strcmp(scenario, "exit") == 0) {
        start_workers();
        exit(7);
    } else if (strcmp(scenario, "fork") == 0) {
        fork_with_threads_running();
    } else if (strcmp(scenario, "segfault") == 0) {
        start_workers();
        enter_pattern();
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    } else if (strcmp(scenario, "overflow") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, overflow_stack, NULL);
        pthread_join(thread, NULL);
    } else if (strcmp(scenario, "abort") == 0) {
        enter_pattern();
        abort();
    } else if (strcmp(scenario, "terminate") == 0) {
        enter_pattern();
        kill(getpid(), SIGTERM);
    } else if (strcmp(scenario, "kill") == 0) {
        enter_pattern();
        isopass_trace_flush(trace);
        kill(getpid(), SIGKILL);
    } else if (strcmp(scenario, "survive") == 0) {
        enter_pattern();
        kill(getpid(), SIGINT);
        kill(getpid(), SIGHUP);
        end();
        end();
        return handled;
    } else if (strcmp(scenario, "second-trace") == 0) {
        run_pass("first", 1);
        trace = isopass_trace_open(getenv("ISOPASS_TRACE"), NULL);
        run_pass("second", 1);
    } else if (strcmp(scenario, "misuse") == 0) {
        misuse();
    }
    return 0;
}
