/* What the preloaded library finds in a shim. The first knows no MLIR, so objects cross as plain addresses. */

#ifndef ISOPASS_SHIM_HOOKS_H
#define ISOPASS_SHIM_HOOKS_H

#include <stdbool.h>
#include <stdint.h>

/* An llvm::function_ref. */
struct callback {
    void *function;
    intptr_t data;
};

/* MLIR's own functions. Each returns a LogicalResult, which is a bool that is true for success. */
typedef bool (*run_function)(void *manager, void *op);
typedef bool (*parse_function)(void *sources, void *block, void *config, void *location);
typedef bool (*match_function)(void *applicator, void *op, void *rewriter, struct callback can_apply,
                               struct callback on_failure, struct callback on_success);

/* Each stands in for one of those, and gets it as its first argument. */
struct hooks {
    bool (*run)(run_function real, void *manager, void *op);
    bool (*parse)(parse_function real, void *sources, void *block, void *config, void *location);
    bool (*match)(match_function real, void *applicator, void *op, void *rewriter, struct callback can_apply,
                  struct callback on_failure, struct callback on_success);
};

#endif
