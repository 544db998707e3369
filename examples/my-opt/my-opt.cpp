// An mlir-opt with one pass of its own. The call of isopass::attach is all that it needs to be profiled.

#include <isopass/mlir.h>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/PatternMatch.h>
#include <mlir/Tools/mlir-opt/MlirOptMain.h>
#include <mlir/Transforms/Passes.h>
#include <mlir/Transforms/WalkPatternRewriteDriver.h>

namespace my {

/// Turns `x + x` into `x << 1`.
struct DoubleByShift : mlir::OpRewritePattern<mlir::arith::AddIOp> {
    using OpRewritePattern::OpRewritePattern;

    mlir::LogicalResult matchAndRewrite(mlir::arith::AddIOp sum, mlir::PatternRewriter &rewriter) const override {
        auto type = llvm::dyn_cast<mlir::IntegerType>(sum.getType());
        if (!type || type.getWidth() < 2 || sum.getLhs() != sum.getRhs()) {
            return mlir::failure();
        }
        auto one = mlir::arith::ConstantOp::create(rewriter, sum.getLoc(), rewriter.getIntegerAttr(type, 1));
        rewriter.replaceOpWithNewOp<mlir::arith::ShLIOp>(sum, sum.getLhs(), one);
        return mlir::success();
    }
};

struct ReduceStrength : mlir::PassWrapper<ReduceStrength, mlir::OperationPass<mlir::func::FuncOp>> {
    llvm::StringRef getArgument() const override { return "reduce-strength"; }

    void runOnOperation() override {
        mlir::RewritePatternSet patterns(&getContext());
        patterns.add<DoubleByShift>(&getContext());
        mlir::walkAndApplyPatterns(getOperation(), std::move(patterns));
    }
};

} // namespace my

int main(int argc, char **argv) {
    mlir::registerTransformsPasses();
    mlir::PassRegistration<my::ReduceStrength>();
    mlir::DialectRegistry registry;
    registry.insert<mlir::arith::ArithDialect, mlir::func::FuncDialect>();

    // A compiler that makes its own context calls isopass::attach(context) instead.
    isopass::attach(registry);

    return mlir::asMainReturnCode(mlir::MlirOptMain(argc, argv, "my-opt", registry));
}
