// A compiler that makes its own context and has an action handler. Its argument says what its pattern does on the
// function `second`: `miss`, `crash` or `hang`. With -DNO_HEADER it is a library for the shim to find.

#ifndef NO_HEADER
#include <isopass/mlir.h>
#endif

#include <mlir/IR/Action.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace host {

struct Misbehave : mlir::RewritePattern {
    Misbehave(mlir::MLIRContext *context, llvm::StringRef how) : RewritePattern("test.op", 1, context), how(how) {}

    mlir::LogicalResult matchAndRewrite(mlir::Operation *op, mlir::PatternRewriter & /*rewriter*/) const override {
        const bool isInSecond = op->getParentOfType<mlir::ModuleOp>().getName() == "second";
        if (isInSecond && how == "crash") {
            std::abort();
        }
        while (isInSecond && how == "hang") {
            pause();
        }
        return mlir::failure();
    }

    llvm::StringRef how;
};

struct Rewrite : mlir::PassWrapper<Rewrite, mlir::OperationPass<>> {
    explicit Rewrite(llvm::StringRef how) : how(how) {}

    llvm::StringRef getArgument() const override { return "rewrite"; }

    void runOnOperation() override {
        mlir::RewritePatternSet patterns(&getContext());
        patterns.add<Misbehave>(&getContext(), how);
#if LLVM_VERSION_MAJOR < 20
        (void)mlir::applyPatternsAndFoldGreedily(getOperation(), std::move(patterns));
#else
        (void)mlir::applyPatternsGreedily(getOperation(), std::move(patterns));
#endif
    }

    llvm::StringRef how;
};

} // namespace host

int main(int argc, char **argv) {
    mlir::MLIRContext context;
    context.allowUnregisteredDialects();
    std::atomic<int> passes{0};
    context.registerActionHandler([&](llvm::function_ref<void()> work, const mlir::tracing::Action &action) {
        passes += action.getTag() == "pass-execution" ? 1 : 0;
        work();
    });
#ifndef NO_HEADER
    isopass::attach(context);
    isopass::attach(context);
#endif

    const char *source = R"(module @first { "test.op"() : () -> () } module @second { "test.op"() : () -> () })";
    auto module = mlir::parseSourceString<mlir::ModuleOp>(source, &context);
    mlir::PassManager manager(&context);
    manager.nest<mlir::ModuleOp>().addPass(std::make_unique<host::Rewrite>("miss"));
    manager.addPass(std::make_unique<host::Rewrite>(argc > 1 ? argv[1] : "miss"));
    const bool ranOnce = mlir::succeeded(manager.run(*module));
    // The second run must not start from the count that the first one left.
    module->getBody()->front().erase();
    const bool ranTwice = mlir::succeeded(manager.run(*module));
    llvm::outs() << passes << " passes\n";
    llvm::outs().flush();
    _exit(ranOnce && ranTwice ? 0 : 1);
}
