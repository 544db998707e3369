cmake_minimum_required(VERSION 3.16)
project(tiny-compiler C)

find_package(isopass 0.1 REQUIRED)

add_executable(tiny-compiler tiny_compiler.c)
target_link_libraries(tiny-compiler PRIVATE isopass::trace)

add_executable(tiny-compiler-static tiny_compiler.c)
target_link_libraries(tiny-compiler-static PRIVATE isopass::trace_static)
