# find_package(isopass) gives isopass::trace, the shared library, and isopass::trace_static.
# Paths are relative to this file, so the SDK can be moved.

if(TARGET isopass::trace)
  return()
endif()

get_filename_component(_isopass_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(isopass::trace SHARED IMPORTED)
set_target_properties(isopass::trace PROPERTIES
  IMPORTED_LOCATION "${_isopass_prefix}/lib/libisopass_trace.so"
  IMPORTED_SONAME libisopass_trace.so
  INTERFACE_INCLUDE_DIRECTORIES "${_isopass_prefix}/include")

add_library(isopass::trace_static STATIC IMPORTED)
set_target_properties(isopass::trace_static PROPERTIES
  IMPORTED_LOCATION "${_isopass_prefix}/lib/libisopass_trace.a"
  INTERFACE_INCLUDE_DIRECTORIES "${_isopass_prefix}/include"
  INTERFACE_LINK_LIBRARIES "pthread;${CMAKE_DL_LIBS}")

unset(_isopass_prefix)
