// Gives an MLIR compiler's pass managers an isopass trace. docs/recording.md is the manual.
//
//     mlir::MLIRContext context;
//     isopass::attach(context);
//
// It does nothing unless ISOPASS_TRACE names a file or a folder. Link with libisopass_trace.
//
// MLIR's C++ has no stable ABI, so this is compiled against the compiler's own MLIR. Passes and patterns are seen by
// an action handler. A pass instrumentation adds what is no action: nested pipelines, analyses and the verifier.

#ifndef ISOPASS_MLIR_H
#define ISOPASS_MLIR_H

#include <llvm/Config/llvm-config.h>

#if LLVM_VERSION_MAJOR < 19 || LLVM_VERSION_MAJOR > 22
#error "isopass/mlir.h supports MLIR 19 to 22. For another version, use isopass-prof record --way=actions."
#else

#include <isopass/trace.h>

#include <mlir/IR/Action.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/IR/Operation.h>
#include <mlir/IR/SymbolTable.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassInstrumentation.h>
#include <mlir/Rewrite/PatternApplicator.h>

#include <dlfcn.h>

#include <atomic>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace isopass {

/// Traces every pass manager of `context` from now on. An action handler that the context has keeps working; one that
/// is registered later replaces this one. Calling it again does no harm.
inline void attach(mlir::MLIRContext &context);

/// Attaches to each context that is made from `registry`, for a tool that leaves that to `MlirOptMain`.
inline void attach(mlir::DialectRegistry &registry);

namespace detail {

//===--- What MLIR keeps private ---===//
//
// These three rely on layouts, which is why other versions are refused.

/// The context has no getter for its handler, which starts its implementation. MLIR 22 has a pointer before it.
inline mlir::MLIRContext::HandlerTy actionHandlerOf(mlir::MLIRContext &context) {
    if (!context.hasActionHandler()) {
        return nullptr;
    }
    constexpr size_t offset = LLVM_VERSION_MAJOR >= 22 ? sizeof(void *) : 0;
    return *reinterpret_cast<mlir::MLIRContext::HandlerTy *>(reinterpret_cast<char *>(&context.getImpl()) + offset);
}

/// The action only prints its pattern's name, which would take longer than most attempts do.
inline const mlir::Pattern &patternOf(const mlir::tracing::Action &action) {
    static_assert(sizeof(mlir::ApplyPatternAction) == sizeof(mlir::tracing::Action) + sizeof(void *));
    const void *pattern = nullptr;
    const char *bytes = reinterpret_cast<const char *>(&action);
    std::memcpy(static_cast<void *>(&pattern), bytes + sizeof(mlir::tracing::Action), sizeof(pattern));
    return *static_cast<const mlir::Pattern *>(pattern);
}

/// A context does not know its pass managers. But a running pass reaches the root of its run's analyses, which holds
/// the instrumentations.
inline mlir::detail::NestedAnalysisMap &rootAnalysesOf(mlir::Pass &pass) {
    struct Access : mlir::Pass {
        using mlir::Pass::getAnalysisManager;
    };
    static_assert(sizeof(mlir::AnalysisManager) == sizeof(void *));
    const mlir::AnalysisManager manager = (pass.*&Access::getAnalysisManager)();
    auto *analyses = *reinterpret_cast<mlir::detail::NestedAnalysisMap *const *>(&manager);
    while (analyses->getParent() != nullptr) {
        analyses = llvm::cast<mlir::detail::NestedAnalysisMap *>(analyses->parentOrInstrumentor);
    }
    return *analyses;
}

//===--- Describing IR ---===//

inline isopass_text textOf(llvm::StringRef text) { return {text.data(), text.size()}; }

inline llvm::StringRef nearestSymbol(mlir::Operation *op) {
    for (; op != nullptr; op = op->getParentOp()) {
        if (auto name = op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName())) {
            return name.getValue();
        }
    }
    return {};
}

/// MLIR is asked, since GCC and Clang give a trait different ids, and MLIR may have been built by the other.
inline bool holdsSymbols(mlir::Operation *op) { return mlir::SymbolTable::getNearestSymbolTable(op) == op; }

/// A span with the name, symbol and location of `op`, which may be null.
inline isopass_span spanOn(llvm::StringRef tag, llvm::StringRef name, mlir::Operation *op) {
    isopass_span span{};
    span.tag = textOf(tag);
    span.name = textOf(name);
    if (op == nullptr) {
        return span;
    }
    span.op = textOf(op->getName().getStringRef());
    span.symbol = textOf(nearestSymbol(op));
    if (auto position = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>()) {
        span.file = textOf(position.getFilename().getValue());
        span.line = position.getLine();
        span.column = position.getColumn();
    }
    return span;
}

/// The op that an action is about, or the one around its region or block.
inline mlir::Operation *subjectOf(const mlir::tracing::Action &action) {
    for (const mlir::IRUnit &unit : action.getContextIRUnits()) {
        if (auto *op = llvm::dyn_cast_if_present<mlir::Operation *>(unit)) {
            return op;
        }
        if (auto *region = llvm::dyn_cast_if_present<mlir::Region *>(unit)) {
            return region->getParentOp();
        }
        if (auto *block = llvm::dyn_cast_if_present<mlir::Block *>(unit)) {
            return block->getParentOp();
        }
    }
    return nullptr;
}

/// `func.func(canonicalize{top-down=true},cse)` becomes `func.func(canonicalize,cse)`.
inline std::string pipelineWithoutOptions(mlir::Pass &nestedPipeline) {
    std::string full;
    llvm::raw_string_ostream stream(full);
    nestedPipeline.printAsTextualPipeline(stream);
    std::string name;
    int depth = 0;
    for (const char character : stream.str()) {
        if (character == '{') {
            ++depth;
        } else if (character == '}' && depth > 0) {
            --depth;
        } else if (depth == 0) {
            name += character;
        }
    }
    return name;
}

/// The number of ops under an anchor, and a hash that tells whether a pass changed any.
class Census {
public:
    explicit Census(mlir::Operation *anchor) : anchor(anchor) {
        // A stack of our own, since regions may nest deeper than a worker's stack allows.
        llvm::SmallVector<mlir::Operation *> unvisited;
        addOp(*anchor, unvisited);
        while (!unvisited.empty()) {
            for (mlir::Region &region : unvisited.pop_back_val()->getRegions()) {
                add(&region);
                for (mlir::Block &block : region) {
                    addBlock(block, unvisited);
                }
            }
        }
    }

    mlir::Operation *anchor;
    uint64_t ops = 0;
    uint64_t hash = 0;

private:
    void addBlock(mlir::Block &block, llvm::SmallVectorImpl<mlir::Operation *> &unvisited) {
        add(&block);
        for (const mlir::BlockArgument argument : block.getArguments()) {
            add(argument.getType().getAsOpaquePointer());
        }
        for (mlir::Operation &op : block) {
            prefetchAfter(op, block);
            ++ops;
            addOp(op, unvisited);
        }
    }

    /// The walk waits for memory most of the time. An op's results lie before it, and its operands after it.
    static void prefetchAfter(mlir::Operation &op, mlir::Block &block) {
        const auto next = std::next(op.getIterator());
        if (next != block.end()) {
            const char *bytes = reinterpret_cast<const char *>(&*next);
            for (const int offset : {-16, 0, 64, 128}) {
                __builtin_prefetch(bytes + offset);
            }
        }
    }

    void addOp(mlir::Operation &op, llvm::SmallVectorImpl<mlir::Operation *> &unvisited) {
        add(&op);
        add(op.getName().getAsOpaquePointer());
        add(op.getLoc().getAsOpaquePointer());
        add(op.getRawDictionaryAttrs().getAsOpaquePointer());
        if (op.getPropertiesStorageSize() != 0) {
            addWord(op.hashProperties());
        }
        for (const mlir::OpOperand &operand : op.getOpOperands()) {
            add(operand.get().getAsOpaquePointer());
        }
        for (unsigned result = 0; result < op.getNumResults(); ++result) {
            add(op.getResult(result).getType().getAsOpaquePointer());
        }
        for (const mlir::BlockOperand &successor : op.getBlockOperands()) {
            add(successor.get());
        }
        if (op.getNumRegions() != 0) {
            unvisited.push_back(&op);
        }
    }

    void add(const void *address) { addWord(reinterpret_cast<uintptr_t>(address)); }

    void addWord(uint64_t word) {
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
};

//===--- State of the process ---===//

/// A pass that is running, and may start tasks on other threads.
struct FanOut {
    const mlir::Pass *pass;
    mlir::Operation *anchor;
    uint64_t spanId;
    llvm::StringRef name;
};

/// It is never destroyed, since workers may run while the process exits. No pattern takes the lock.
struct Process {
    std::mutex mutex;
    std::vector<FanOut> fanOuts;
    /// The contexts that have our handler, and the pass managers that have our instrumentation.
    llvm::DenseSet<const void *> watched;

    static Process &get() {
        static auto *const process = new Process();
        return *process;
    }
};

/// Marks a context or pass manager as watched, for as long as that keeps the owner of the claim.
class Claim {
public:
    /// Null if it is watched already.
    static std::shared_ptr<Claim> on(const void *watched) {
        const std::scoped_lock lock(Process::get().mutex);
        return Process::get().watched.insert(watched).second ? std::make_shared<Claim>(watched) : nullptr;
    }

    explicit Claim(const void *watched) : watched(watched) {}
    Claim(const Claim &) = delete;
    Claim &operator=(const Claim &) = delete;

    ~Claim() {
        const std::scoped_lock lock(Process::get().mutex);
        Process::get().watched.erase(watched);
    }

private:
    const void *watched;
};

/// The trace starts with the first work, when the context has its threads and the program its signal handlers.
inline isopass_trace *traceFor(mlir::MLIRContext &context) {
    static isopass_trace *const trace = [&] {
        isopass_trace_options options{};
        options.threads = context.getNumThreads();
        return isopass_trace_from_environment(&options);
    }();
    return trace;
}

/// For bisection: runs the first ISOPASS_PATTERN_LIMIT attempts of the greedy driver, and skips the rest.
///
/// The file ISOPASS_PATTERN_REPORT gets the number of attempts, and the pattern, op, symbol and location of the last
/// that may run. A NUL ends each. The order of attempts is fixed only if MLIR's threading is off.
class PatternLimit {
public:
    /// Null if there is no limit.
    static PatternLimit *get() {
        static PatternLimit *const instance = []() -> PatternLimit * {
            const char *number = std::getenv("ISOPASS_PATTERN_LIMIT");
            uint64_t limit = 0;
            const bool isNumber = number != nullptr && !llvm::StringRef(number).getAsInteger(10, limit);
            return isNumber ? new PatternLimit(limit) : nullptr;
        }();
        return instance;
    }

    bool allows(llvm::StringRef pattern, mlir::Operation *op) {
        const uint64_t ordinal = ++attempts;
        if (ordinal == limit) {
            describe(spanOn({}, pattern, op));
            // The attempt may crash.
            report();
        }
        return ordinal <= limit;
    }

    void report() {
        const std::scoped_lock lock(mutex);
        const char *path = std::getenv("ISOPASS_PATTERN_REPORT");
        if (std::FILE *file = path != nullptr ? std::fopen(path, "we") : nullptr) {
            const std::string text = std::to_string(attempts) + '\0' + atLimit;
            std::fwrite(text.data(), 1, text.size(), file);
            std::fclose(file);
        }
    }

private:
    explicit PatternLimit(uint64_t limit) : limit(limit) {}

    void describe(const isopass_span &attempt) {
        const std::scoped_lock lock(mutex);
        for (const isopass_text &field : {attempt.name, attempt.op, attempt.symbol}) {
            atLimit += llvm::StringRef(field.data, field.size).str() + '\0';
        }
        if (attempt.file.size != 0) {
            atLimit.append(attempt.file.data, attempt.file.size);
            atLimit += ':' + std::to_string(attempt.line) + ':' + std::to_string(attempt.column);
        }
        atLimit += '\0';
    }

    const uint64_t limit;
    std::atomic<uint64_t> attempts{0};
    std::mutex mutex;
    std::string atLimit;
};

/// Calls a function at the end of a scope, also when a pass throws.
template <typename Function> class AtScopeEnd {
public:
    explicit AtScopeEnd(Function function) : function(std::move(function)) {}
    AtScopeEnd(const AtScopeEnd &) = delete;
    AtScopeEnd &operator=(const AtScopeEnd &) = delete;
    ~AtScopeEnd() { function(); }

private:
    Function function;
};

//===--- State of a thread ---===//

/// Turns one thread's actions and callbacks into spans. For `func.func(cse)`, a worker gets:
///
///     beforePipeline                        a frame; its span waits, since the callback names no op
///       beforePass                          notes that this run has our instrumentation
///       runPass: the action                 [pipeline [pass-execution
///         beforeAnalysis, afterAnalysis                    [analysis]  ]
///       afterPass, once MLIR has verified             [verify]
///     afterPipeline                         ]
class Thread {
public:
    using Work = llvm::function_ref<void()>;

    static Thread &get() {
        static thread_local Thread thread;
        return thread;
    }

    /// ISOPASS_END_CHANGED or ISOPASS_END_UNCHANGED, from whoever learns how the running attempt went.
    uint32_t attemptOutcome = 0;

    void runAction(mlir::MLIRContext &context, Work work, const mlir::tracing::Action &action) {
        if (trace == nullptr) {
            trace = traceFor(context);
            level = isopass_trace_detail(trace);
        }
        const llvm::StringRef tag = action.getTag();
        if (tag == mlir::ApplyPatternAction::tag) {
            runPattern(work, action);
        } else if (tag == mlir::PassExecutionAction::tag) {
            const auto &execution = static_cast<const mlir::PassExecutionAction &>(action);
            runPass(work, const_cast<mlir::Pass &>(execution.getPass()), subjectOf(action));
        } else {
            runOtherAction(work, action);
        }
    }

    /// For a caller that sees a whole `PassManager::run`.
    void runPassManager(Work work) {
        lastCensus.reset();
        const size_t depth = frames.size();
        frames.push_back({Kind::Run});
        const AtScopeEnd end([&] { closeDownTo(depth); });
        work();
    }

    void beforePipeline(const mlir::Pass *parent) {
        // MLIR says nothing when it refuses to schedule a pass, so the last pipeline may still be open.
        closeIf(Kind::Pipeline, ISOPASS_END_FAILED);
        lastCensus.reset();
        frames.push_back({Kind::Pipeline, parent});
    }

    void afterPipeline() { closeIf(Kind::Pipeline); }

    /// `runsAreSeen` says whether we learn when this pass manager starts again. The IR may have changed by then.
    void beforePass(const mlir::Pass *pass, bool runsAreSeen) {
        announced = pass;
        if (!runsAreSeen && !isIn(Kind::Pipeline)) {
            lastCensus.reset();
        }
    }

    void afterPass(bool failed) {
        const bool wasAnnounced = isIn(Kind::Verify);
        if (!wasAnnounced) {
            return;
        }
        const uint32_t flags = failed ? ISOPASS_END_FAILED : 0;
        closeIf(Kind::Verify, flags);
        if (failed) {
            closeIf(Kind::Pipeline, flags);
        }
    }

    void beforeAnalysis(llvm::StringRef name, mlir::Operation *op) {
        frames.push_back({Kind::Analysis});
        beginSpan(spanOn("analysis", name, op));
    }

    void afterAnalysis() { closeIf(Kind::Analysis); }

private:
    enum class Kind : uint8_t { Run, Pipeline, Pass, Analysis, Verify };

    struct Frame {
        Kind kind;
        /// The pass itself, or for a pipeline the pass that started it.
        const mlir::Pass *pass = nullptr;
        llvm::StringRef name{};
        bool hasSpan = false;
        /// Whether another thread waits for it.
        bool isTask = false;
    };

    /// Finds the function that a pattern is tried in, without a search for each attempt.
    struct PatternScope {
        /// The anchor of the running pass, if there are functions under it.
        mlir::Operation *symbolTable = nullptr;
        /// The op directly under that which held the last attempt.
        mlir::Operation *member = nullptr;
        /// The block of the last attempt, if all its ops have this symbol.
        mlir::Block *block = nullptr;
        llvm::StringRef symbol{};
        bool isGreedy = false;
    };

    void runPass(Work work, mlir::Pass &pass, mlir::Operation *anchor) {
        const bool wasAnnounced = std::exchange(announced, nullptr) == &pass;
        if (!wasAnnounced) {
            instrumentRunOf(pass);
            lastCensus.reset();
        }
        const bool isOutermost = llvm::none_of(frames, [](const Frame &frame) { return frame.kind != Kind::Run; });
        const uint64_t parent = isOutermost ? fanOutAround(anchor) : 0;
        beginPipelineSpan(anchor);

        const bool isNested = pass.getName().ends_with("OpToOpPassAdaptor");
        const std::string pipeline = isNested ? pipelineWithoutOptions(pass) : std::string();
        const llvm::StringRef ownName = pass.getArgument().empty() ? pass.getName() : pass.getArgument();
        const llvm::StringRef name = isNested ? llvm::StringRef(pipeline) : ownName;
        const bool isWholeIr = isOutermost && parent == 0;
        // Only the verifier runs between two passes of a pipeline, so one census serves both.
        const bool isCounted = (isWholeIr || isIn(Kind::Pipeline)) && lastCensus && lastCensus->anchor == anchor;
        const Census before = isCounted ? *lastCensus : Census(anchor);
        if (isWholeIr) {
            noteLiveOps(before);
        }

        isopass_span span = spanOn("pass-execution", name, anchor);
        span.parent = parent;
        span.ops_before = before.ops;
        span.flags = ISOPASS_SPAN_HAS_OPS | (isNested ? ISOPASS_SPAN_NESTED : 0);
        const size_t depth = frames.size();
        frames.push_back({Kind::Pass, &pass, name});
        beginSpan(span);

        const bool isSymbolTable = holdsSymbols(anchor);
        PatternScope ownScope;
        ownScope.symbolTable = isSymbolTable ? anchor : nullptr;
        ownScope.symbol = {span.symbol.data, span.symbol.size};
        const PatternScope outerScope = std::exchange(scope, ownScope);
        const bool mayFanOut = isNested || isSymbolTable;
        if (mayFanOut) {
            addFanOut({&pass, anchor, isopass_trace_span_id(trace), name});
        }
        const AtScopeEnd end([&] {
            if (mayFanOut) {
                removeFanOut(pass);
            }
            scope = outerScope;
            closeDownTo(depth + 1, ISOPASS_END_FAILED);
            endPass(pass, before, wasAnnounced, isWholeIr);
        });
        work();
    }

    /// Only a pass that was announced gets the callback that ends a span for the verifier.
    void endPass(mlir::Pass &pass, const Census &before, bool wasAnnounced, bool isWholeIr) {
        const bool isTask = frames.back().isTask;
        frames.pop_back();
        lastCensus.reset();
        if (hasFailed(pass)) {
            // The IR may be in no state to be walked.
            isopass_trace_end(trace, ISOPASS_END_FAILED, 0);
        } else {
            const Census &after = lastCensus.emplace(before.anchor);
            const uint32_t change = after.hash != before.hash ? ISOPASS_END_CHANGED : ISOPASS_END_UNCHANGED;
            isopass_trace_end(trace, change | ISOPASS_END_HAS_OPS, after.ops);
            if (isWholeIr) {
                noteLiveOps(after);
            }
        }
        if (wasAnnounced) {
            frames.push_back({Kind::Verify});
            if (lastCensus) {
                beginSpan(spanOn("verify", "verify", before.anchor));
            }
            frames.back().isTask = isTask;
        } else if (!isTask) {
            flushIfIdle();
        }
    }

    void runPattern(Work work, const mlir::tracing::Action &action) {
        PatternLimit *limit = scope.isGreedy ? PatternLimit::get() : nullptr;
        if (limit != nullptr && !limit->allows(nameOf(patternOf(action)), subjectOf(action))) {
            return;
        }
        if (level < ISOPASS_DETAIL_REWRITES) {
            work();
            return;
        }
        mlir::Operation *op = subjectOf(action);
        const bool isOwnSpan = level == ISOPASS_DETAIL_ALL;
        isopass_span span = spanOn(mlir::ApplyPatternAction::tag, nameOf(patternOf(action)), isOwnSpan ? op : nullptr);
        span.symbol = isOwnSpan ? span.symbol : textOf(functionAround(op));
        span.flags = ISOPASS_SPAN_REWRITE;
        isopass_trace_begin(trace, &span);
        attemptOutcome = 0;
        const AtScopeEnd end([&] { isopass_trace_end(trace, std::exchange(attemptOutcome, 0), 0); });
        work();
    }

    void runOtherAction(Work work, const mlir::tracing::Action &action) {
        const llvm::StringRef tag = action.getTag();
        const bool wasGreedy = scope.isGreedy;
        scope.isGreedy = wasGreedy || tag == "GreedyPatternRewriteIteration";
        if (level == ISOPASS_DETAIL_ALL) {
            const isopass_span span = spanOn(tag, tag, subjectOf(action));
            isopass_trace_begin(trace, &span);
        }
        const AtScopeEnd end([&] {
            scope.isGreedy = wasGreedy;
            if (level == ISOPASS_DETAIL_ALL) {
                isopass_trace_end(trace, 0, 0);
            }
        });
        work();
    }

    /// MLIR gives one name to all patterns that are plain functions, so those are named after their op.
    llvm::StringRef nameOf(const mlir::Pattern &pattern) {
        const llvm::StringRef name = pattern.getDebugName();
        return name.empty() || name.ends_with("FnPattern") ? nameAfterOp(pattern) : name;
    }

    LLVM_ATTRIBUTE_NOINLINE llvm::StringRef nameAfterOp(const mlir::Pattern &pattern) {
        const std::optional<mlir::OperationName> root = pattern.getRootKind();
        const llvm::StringRef op = root ? root->getStringRef() : "any op";
        std::string &madeUp = namesByOp[op];
        if (madeUp.empty()) {
            madeUp = "unnamed pattern on " + op.str();
        }
        return madeUp;
    }

    llvm::StringRef functionAround(mlir::Operation *op) {
        if (scope.symbolTable == nullptr || op == nullptr || op->getBlock() == scope.block) {
            return scope.symbol;
        }
        mlir::Operation *member = op;
        while (member != nullptr && member->getParentOp() != scope.symbolTable) {
            member = member->getParentOp();
        }
        if (member == nullptr || member != scope.member) {
            const bool holdsFunctions = member == nullptr || holdsSymbols(member);
            scope.symbol = nearestSymbol(holdsFunctions ? op : member);
            scope.member = holdsFunctions ? nullptr : member;
        }
        const bool isInsideFunction = scope.member != nullptr && scope.member != op;
        scope.block = isInsideFunction ? op->getBlock() : nullptr;
        return scope.symbol;
    }

    /// Begins the span of a pipeline whose first pass is about to run on `anchor`.
    void beginPipelineSpan(mlir::Operation *anchor) {
        if (!isIn(Kind::Pipeline) || frames.back().hasSpan) {
            return;
        }
        const mlir::Pass *parentPass = frames.back().pass;
        FanOut parent{parentPass, nullptr, 0, "pipeline"};
        const Frame *outer = frames.size() > 1 ? &frames[frames.size() - 2] : nullptr;
        if (outer != nullptr && outer->kind == Kind::Pass && outer->pass == parentPass) {
            parent = {parentPass, nullptr, isopass_trace_span_id(trace), outer->name};
        } else {
            parent = findFanOut([&](const FanOut &fanOut) { return fanOut.pass == parentPass; }).value_or(parent);
        }
        isopass_span span = spanOn("pipeline", parent.name, anchor);
        span.parent = parent.spanId;
        beginSpan(span);
    }

    /// The parent of a pass that a worker runs outside any pipeline that we heard of, or 0.
    static uint64_t fanOutAround(mlir::Operation *anchor) {
        const auto around = findFanOut([&](const FanOut &fanOut) { return fanOut.anchor->isProperAncestor(anchor); });
        return around ? around->spanId : 0;
    }

    /// The innermost that matches.
    static std::optional<FanOut> findFanOut(llvm::function_ref<bool(const FanOut &)> matches) {
        const std::scoped_lock lock(Process::get().mutex);
        for (const FanOut &fanOut : llvm::reverse(Process::get().fanOuts)) {
            if (matches(fanOut)) {
                return fanOut;
            }
        }
        return std::nullopt;
    }

    static void addFanOut(const FanOut &fanOut) {
        const std::scoped_lock lock(Process::get().mutex);
        Process::get().fanOuts.push_back(fanOut);
    }

    static void removeFanOut(const mlir::Pass &pass) {
        const std::scoped_lock lock(Process::get().mutex);
        llvm::erase_if(Process::get().fanOuts, [&](const FanOut &fanOut) { return fanOut.pass == &pass; });
    }

    static bool hasFailed(mlir::Pass &pass) {
        struct Access : mlir::Pass {
            using mlir::Pass::getPassState;
        };
        return (pass.*&Access::getPassState)().irAndPassFailed.getInt();
    }

    static inline void instrumentRunOf(mlir::Pass &pass);

    void noteLiveOps(const Census &census) {
        isopass_trace_counter(trace, textOf("ops"), textOf("live"), static_cast<int64_t>(census.ops));
    }

    bool isIn(Kind kind) const { return !frames.empty() && frames.back().kind == kind; }

    /// Gives the innermost frame its span.
    void beginSpan(const isopass_span &span) {
        frames.back().hasSpan = true;
        frames.back().isTask = span.parent != 0;
        isopass_trace_begin(trace, &span);
    }

    void closeIf(Kind kind, uint32_t flags = 0) {
        if (isIn(kind)) {
            closeDownTo(frames.size() - 1, flags);
        }
    }

    void closeDownTo(size_t depth, uint32_t flags = 0) {
        while (frames.size() > depth) {
            const Frame frame = frames.pop_back_val();
            if (frame.hasSpan) {
                isopass_trace_end(trace, flags, 0);
            }
            if (!frame.isTask && (frame.kind == Kind::Run || frame.kind == Kind::Verify)) {
                flushIfIdle();
            }
        }
    }

    /// Compilers often leave by `_exit`, which gives the trace no chance to end.
    void flushIfIdle() {
        if (!frames.empty()) {
            return;
        }
        isopass_trace_flush(trace);
        if (PatternLimit *limit = PatternLimit::get()) {
            limit->report();
        }
    }

    isopass_trace *trace = nullptr;
    uint32_t level = 0;
    llvm::SmallVector<Frame> frames;
    /// The pass that our instrumentation has just been told of.
    const mlir::Pass *announced = nullptr;
    std::optional<Census> lastCensus;
    PatternScope scope;
    llvm::StringMap<std::string> namesByOp;
};

//===--- What MLIR calls ---===//

class Instrumentation final : public mlir::PassInstrumentation {
public:
    explicit Instrumentation(bool runsAreSeen, std::shared_ptr<Claim> claim = nullptr)
        : runsAreSeen(runsAreSeen), claim(std::move(claim)) {}

    void runBeforePipeline(std::optional<mlir::OperationName> /*name*/, const PipelineParentInfo &parent) override {
        Thread::get().beforePipeline(parent.parentPass);
    }

    void runAfterPipeline(std::optional<mlir::OperationName> /*name*/, const PipelineParentInfo & /*parent*/) override {
        Thread::get().afterPipeline();
    }

    void runBeforePass(mlir::Pass *pass, mlir::Operation * /*op*/) override {
        Thread::get().beforePass(pass, runsAreSeen);
    }

    void runAfterPass(mlir::Pass * /*pass*/, mlir::Operation * /*op*/) override { Thread::get().afterPass(false); }

    void runAfterPassFailed(mlir::Pass * /*pass*/, mlir::Operation * /*op*/) override { Thread::get().afterPass(true); }

    void runBeforeAnalysis(llvm::StringRef name, mlir::TypeID /*id*/, mlir::Operation *op) override {
        Thread::get().beforeAnalysis(name, op);
    }

    void runAfterAnalysis(llvm::StringRef /*name*/, mlir::TypeID /*id*/, mlir::Operation * /*op*/) override {
        Thread::get().afterAnalysis();
    }

private:
    bool runsAreSeen;
    std::shared_ptr<Claim> claim;
};

/// Adds our instrumentation to the run that `pass` is the first of. No other thread works on that run yet.
inline void Thread::instrumentRunOf(mlir::Pass &pass) {
    mlir::detail::NestedAnalysisMap &root = rootAnalysesOf(pass);
    if (mlir::PassInstrumentor *managersOwn = root.getPassInstrumentor()) {
        if (auto claim = Claim::on(managersOwn)) {
            managersOwn->addInstrumentation(std::make_unique<Instrumentation>(false, std::move(claim)));
        }
        return;
    }
    // It is lent for this run only, so the first pass of the next comes unannounced again.
    static auto *const lent = [] {
        auto *instrumentor = new mlir::PassInstrumentor();
        instrumentor->addInstrumentation(std::make_unique<Instrumentation>(true));
        return instrumentor;
    }();
    root.parentOrInstrumentor = lent;
}

inline void registerHandler(mlir::MLIRContext &context) {
    auto claim = Claim::on(&context);
    if (claim == nullptr) {
        return;
    }
    const mlir::MLIRContext::HandlerTy earlier = actionHandlerOf(context);
    if (context.hasActionHandler() && !earlier) {
        // To replace it might change what the compiler does.
        (void)std::fputs("isopass: not tracing, since this build of MLIR hides the program's action handler\n", stderr);
        return;
    }
    context.registerActionHandler([&context, claim, earlier](Thread::Work work, const mlir::tracing::Action &action) {
        const auto traced = [&] { Thread::get().runAction(context, work, action); };
        // The earlier handler is outside, so that an action that it skips leaves no span.
        if (earlier) {
            earlier(traced, action);
        } else {
            traced();
        }
    });
}

inline bool isTraceWanted() {
    const char *path = std::getenv("ISOPASS_TRACE");
    return path != nullptr && *path != '\0';
}

/// The shim that `isopass-prof record` preloads would record everything a second time.
inline void dismissShim() {
    if (void *dismiss = dlsym(RTLD_DEFAULT, "isopass_dismiss_shim")) {
        reinterpret_cast<void (*)()>(dismiss)();
    }
}

class AttachingExtension final : public mlir::DialectExtensionBase {
public:
    AttachingExtension() : DialectExtensionBase({"builtin"}) {}

    void apply(mlir::MLIRContext *context, llvm::MutableArrayRef<mlir::Dialect *> /*dialects*/) const override {
        attach(*context);
    }

    std::unique_ptr<DialectExtensionBase> clone() const override { return std::make_unique<AttachingExtension>(); }
};

} // namespace detail

inline void attach(mlir::MLIRContext &context) {
    if (detail::isTraceWanted()) {
        detail::dismissShim();
        detail::registerHandler(context);
    }
}

inline void attach(mlir::DialectRegistry &registry) {
    if (detail::isTraceWanted()) {
        detail::dismissShim();
        registry.addExtensions<detail::AttachingExtension>();
    }
}

} // namespace isopass

#endif
#endif
