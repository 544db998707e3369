# cmake -S examples/my-opt -B build -DMLIR_DIR=/usr/lib/llvm-22/lib/cmake/mlir -DCMAKE_PREFIX_PATH=SDK
# where `isopass-prof sdk --prefix=SDK` has written the SDK.

cmake_minimum_required(VERSION 3.20)
project(my-opt LANGUAGES C CXX)

find_package(MLIR REQUIRED CONFIG)
find_package(isopass REQUIRED)

add_executable(my-opt my-opt.cpp)
target_compile_features(my-opt PRIVATE cxx_std_17)
target_include_directories(my-opt SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
target_link_libraries(my-opt PRIVATE MLIR LLVM isopass::trace)
if(NOT LLVM_ENABLE_RTTI)
  target_compile_options(my-opt PRIVATE -fno-rtti)
endif()
