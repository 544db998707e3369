// Calls caller.mlir through its C interface, and defines the function that callee.mlir declares.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  int32_t *allocated, *aligned;
  int64_t offset, sizes[2], strides[2];
} Matrix;

typedef struct {
  int64_t rank;
  Matrix *ranked;
} Unranked;

typedef struct {
  Matrix transposed;
  Unranked erased;
  int32_t sum;
} Results;

void entry(Results *results, Matrix *input) __asm__("_mlir_ciface_entry");
int32_t sum(Matrix *matrix) __asm__("_mlir_ciface_sum");

static int32_t at(const Matrix *matrix, int64_t row, int64_t column) {
  return matrix->aligned[matrix->offset + (row * matrix->strides[0]) + (column * matrix->strides[1])];
}

int32_t sum(Matrix *matrix) {
  int32_t total = 0;
  for (int64_t row = 0; row < matrix->sizes[0]; row++) {
    for (int64_t column = 0; column < matrix->sizes[1]; column++) {
      total += at(matrix, row, column);
    }
  }
  return total;
}

int main(void) {
  int32_t data[] = {-1, 10, 20, 50, -1, 40, 30, 60};
  Matrix input = {NULL, data, 1, {2, 3}, {4, 1}};
  Results results;
  entry(&results, &input);
  printf("%d x %d, %d at [2, 0], rank %d, %d again, sum %d\n", (int)results.transposed.sizes[0],
         (int)results.transposed.sizes[1], at(&results.transposed, 2, 0), (int)results.erased.rank,
         at(results.erased.ranked, 2, 0), results.sum);
  free(results.erased.ranked);
  return 0;
}
