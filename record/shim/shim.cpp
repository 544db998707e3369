// The part of the shim that knows MLIR. It is compiled for each libMLIR, and loaded by preload.c.

#include "hooks.h"

#include <isopass/mlir.h>

#include <mlir/IR/AsmState.h>
#include <mlir/Pass/PassManager.h>

namespace {

using isopass::detail::Thread;
using OnFailure = llvm::function_ref<void(const mlir::Pattern &)>;
using OnSuccess = llvm::function_ref<mlir::LogicalResult(const mlir::Pattern &)>;

/// llvm::bit_cast refuses a function_ref, for its constructor.
template <typename To, typename From> To sameBytes(const From &from) {
    static_assert(sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To>);
    To to;
    std::memcpy(static_cast<void *>(&to), &from, sizeof(To));
    return to;
}

bool runPasses(run_function real, void *address, void *op) {
    auto &manager = *static_cast<mlir::PassManager *>(address);
    {
        // Another thread must not start on the context while this one is giving it the handler.
        static std::mutex attaching;
        const std::scoped_lock lock(attaching);
        isopass::detail::registerHandler(*manager.getContext());
    }
    if (auto claim = isopass::detail::Claim::on(&manager)) {
        manager.addInstrumentation(std::make_unique<isopass::detail::Instrumentation>(true, std::move(claim)));
    }
    bool succeeded = false;
    Thread::get().runPassManager([&] { succeeded = real(address, op); });
    return succeeded;
}

bool parse(parse_function real, void *sources, void *block, void *config, void *location) {
    isopass_trace *trace = isopass::detail::traceFor(*static_cast<mlir::ParserConfig *>(config)->getContext());
    const isopass_span span = isopass::detail::spanOn("parse", "parse", nullptr);
    isopass_trace_begin(trace, &span);
    const bool succeeded = real(sources, block, config, location);
    isopass_trace_end(trace, succeeded ? 0 : ISOPASS_END_FAILED, 0);
    return succeeded;
}

/// MLIR's action does not tell a hit from a miss, but these callbacks run inside it and do.
bool matchPatterns(match_function real, void *applicator, void *op, void *rewriter, callback canApply,
                   callback onFailure, callback onSuccess) {
    uint32_t &outcome = Thread::get().attemptOutcome;
    const auto noteMiss = [&outcome, driversOwn = sameBytes<OnFailure>(onFailure)](const mlir::Pattern &pattern) {
        if (driversOwn) {
            driversOwn(pattern);
        }
        outcome = ISOPASS_END_UNCHANGED;
    };
    // If the driver takes the hit back, MLIR calls the other one next.
    const auto noteHit = [&outcome, driversOwn = sameBytes<OnSuccess>(onSuccess)](const mlir::Pattern &pattern) {
        const mlir::LogicalResult result = driversOwn ? driversOwn(pattern) : mlir::success();
        outcome = ISOPASS_END_CHANGED;
        return result;
    };
    return real(applicator, op, rewriter, canApply, sameBytes<callback>(OnFailure(noteMiss)),
                sameBytes<callback>(OnSuccess(noteHit)));
}

} // namespace

extern "C" __attribute__((visibility("default"))) const hooks isopass_shim_hooks = {runPasses, parse, matchPatterns};
