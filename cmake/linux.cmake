# The target `system`: what the program is built with on Linux.
set(SYSTEM_FOLDER src/base/posix)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET OpenCL gmp jansson libconfig nettle zlib)

add_library(system INTERFACE)
if(CLLUCAS_STATIC)
  # Debian has no static OpenCL loader, so the tarball brings the shared one in lib/.
  list(REMOVE_ITEM LIBRARIES_LIBRARIES OpenCL)
  target_link_libraries(system INTERFACE OpenCL -Wl,-Bstatic ${LIBRARIES_LIBRARIES} -Wl,-Bdynamic)
  set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
  set(CMAKE_INSTALL_RPATH $ORIGIN/lib)
else()
  target_link_libraries(system INTERFACE PkgConfig::LIBRARIES)
endif()
target_link_libraries(system INTERFACE ${CMAKE_DL_LIBS})
