# The target `system`: what the program is built with on Linux.
set(SYSTEM_FOLDER src/base/posix)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET OpenCL gmp jansson libconfig nettle zlib)

add_library(system INTERFACE)
target_link_libraries(system INTERFACE PkgConfig::LIBRARIES ${CMAKE_DL_LIBS})
