/* The library that `isopass-prof record` preloads into every process. It needs only the C library, and runs no code
 * until one of MLIR's functions below is called, so a process without MLIR is not disturbed.
 *
 * At that call it knows which libMLIR the process has. It sends the path to the socket ISOPASS_RECORDER, gets back
 * the path of a shim that is built for that library, and loads it. If anything fails, MLIR runs untraced. */

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define RUN "_ZN4mlir11PassManager3runEPNS_9OperationE"
#define PARSE "_ZN4mlir15parseSourceFileERKN4llvm9SourceMgrEPNS_5BlockERKNS_12ParserConfigEPNS_12LocationAttrE"
#define PARSE_SHARED                                                                                                   \
    "_ZN4mlir15parseSourceFileERKSt10shared_ptrIN4llvm9SourceMgrEEPNS_5BlockERKNS_12ParserConfigEPNS_12LocationAttrE"
#define MATCH                                                                                                          \
    "_ZN4mlir17PatternApplicator15matchAndRewriteEPNS_9OperationERNS_15PatternRewriterEN4llvm12function_refIFbRKNS_"   \
    "7PatternEEEENS6_IFvS9_EEENS6_IFNS5_13LogicalResultES9_EEE"

enum { REMEMBERED_CALLS = 16 };

/* Where a call goes. A Python process may hold several copies of MLIR, so that depends on the caller. */
struct target {
    const void *caller;
    const char *symbol;
    void *real;
    const struct hooks *hooks;
};

/* A copy of MLIR, and its shim if it has one. */
struct library {
    const void *base;
    const struct hooks *hooks;
    struct library *next;
};

static atomic_bool is_dismissed;

/* The program calls isopass::attach itself. */
void isopass_dismiss_shim(void) { is_dismissed = true; }

/* `symbol` as the loaded object `path` or its dependencies define it, unless that is this library. */
static void *defined_by(const char *path, const char *symbol) {
    void *object = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (object == NULL) {
        return NULL;
    }
    void *function = dlsym(object, symbol);
    dlclose(object);
    Dl_info found;
    Dl_info own;
    const bool is_known = function != NULL && dladdr(function, &found) && dladdr(&is_dismissed, &own);
    return is_known && found.dli_fbase != own.dli_fbase ? function : NULL;
}

/* The function that the call would have reached without this library. */
static void *find_real(const char *symbol, const void *caller) {
    void *function = dlsym(RTLD_NEXT, symbol);
    Dl_info calling;
    /* RTLD_NEXT does not search what was loaded with RTLD_LOCAL, as Python's extensions are. */
    if (function == NULL && dladdr(caller, &calling)) {
        function = defined_by(calling.dli_fname, symbol);
    }
    /* After a tail call, the caller is somebody else. */
    for (const struct link_map *object = _r_debug.r_map; function == NULL && object != NULL; object = object->l_next) {
        function = defined_by(object->l_name, symbol);
    }
    if (function == NULL) {
        (void)fprintf(stderr, "isopass: no library defines %s\n", symbol);
        abort();
    }
    return function;
}

/* Sends `question`, and reads the answer to its end. `answer` starts as PATH_MAX zeros. */
static void ask_recorder(const char *question, char *answer) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = getenv("ISOPASS_RECORDER");
    if (path == NULL || strlen(path) >= sizeof address.sun_path) {
        return;
    }
    memcpy(address.sun_path, path, strlen(path) + 1);
    const int stream = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (stream < 0) {
        return;
    }
    if (TEMP_FAILURE_RETRY(connect(stream, (struct sockaddr *)&address, sizeof address)) == 0 &&
        TEMP_FAILURE_RETRY(send(stream, question, strlen(question), MSG_NOSIGNAL)) > 0) {
        shutdown(stream, SHUT_WR);
        size_t length = 0;
        ssize_t count = 0;
        while ((count = TEMP_FAILURE_RETRY(read(stream, answer + length, PATH_MAX - 1 - length))) > 0) {
            length += (size_t)count;
        }
    }
    close(stream);
}

static const struct hooks *load_shim(const char *library) {
    char library_path[PATH_MAX];
    char shim_path[PATH_MAX] = {0};
    if (realpath(library, library_path) != NULL) {
        ask_recorder(library_path, shim_path);
    }
    if (shim_path[0] == '\0') {
        return NULL;
    }
    void *shim = dlopen(shim_path, RTLD_NOW | RTLD_LOCAL);
    if (shim == NULL) {
        /* A question that is no path is a complaint, for the recorder to pass on. */
        char complaint[PATH_MAX];
        (void)snprintf(complaint, sizeof complaint, "the shim does not load: %s", dlerror());
        ask_recorder(complaint, shim_path);
        return NULL;
    }
    return dlsym(shim, "isopass_shim_hooks");
}

static const struct hooks *hooks_for(const void *real) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct library *libraries;

    Dl_info defining;
    if (is_dismissed || !dladdr(real, &defining)) {
        return NULL;
    }
    pthread_mutex_lock(&mutex);
    struct library *library = libraries;
    while (library != NULL && library->base != defining.dli_fbase) {
        library = library->next;
    }
    if (library == NULL) {
        library = malloc(sizeof *library);
        if (library != NULL) {
            *library = (struct library){defining.dli_fbase, load_shim(defining.dli_fname), libraries};
            libraries = library;
        }
    }
    pthread_mutex_unlock(&mutex);
    return library != NULL ? library->hooks : NULL;
}

/* dladdr takes milliseconds in a large library, so each thread remembers its latest call sites. */
static struct target target_of(const char *symbol, const void *caller) {
    static _Thread_local struct target remembered[REMEMBERED_CALLS];
    static _Thread_local unsigned oldest;

    struct target *target = remembered;
    while (target < remembered + REMEMBERED_CALLS && (target->caller != caller || target->symbol != symbol)) {
        ++target;
    }
    if (target == remembered + REMEMBERED_CALLS) {
        const int callers_errno = errno;
        void *real = find_real(symbol, caller);
        target = &remembered[oldest++ % REMEMBERED_CALLS];
        *target = (struct target){caller, symbol, real, hooks_for(real)};
        errno = callers_errno;
    }
    return (struct target){caller, symbol, target->real, is_dismissed ? NULL : target->hooks};
}

bool run_passes(void *manager, void *op) __asm__(RUN);
bool run_passes(void *manager, void *op) {
    const struct target target = target_of(RUN, __builtin_return_address(0));
    const run_function real = (run_function)target.real;
    return target.hooks != NULL ? target.hooks->run(real, manager, op) : real(manager, op);
}

static bool parse_by(struct target target, void *sources, void *block, void *config, void *location) {
    const parse_function real = (parse_function)target.real;
    return target.hooks != NULL ? target.hooks->parse(real, sources, block, config, location)
                                : real(sources, block, config, location);
}

bool parse(void *sources, void *block, void *config, void *location) __asm__(PARSE);
bool parse(void *sources, void *block, void *config, void *location) {
    return parse_by(target_of(PARSE, __builtin_return_address(0)), sources, block, config, location);
}

bool parse_shared(void *sources, void *block, void *config, void *location) __asm__(PARSE_SHARED);
bool parse_shared(void *sources, void *block, void *config, void *location) {
    return parse_by(target_of(PARSE_SHARED, __builtin_return_address(0)), sources, block, config, location);
}

bool match_patterns(void *applicator, void *op, void *rewriter, struct callback can_apply, struct callback on_failure,
                    struct callback on_success) __asm__(MATCH);
bool match_patterns(void *applicator, void *op, void *rewriter, struct callback can_apply, struct callback on_failure,
                    struct callback on_success) {
    const struct target target = target_of(MATCH, __builtin_return_address(0));
    const match_function real = (match_function)target.real;
    return target.hooks != NULL ? target.hooks->match(real, applicator, op, rewriter, can_apply, on_failure, on_success)
                                : real(applicator, op, rewriter, can_apply, on_failure, on_success);
}
