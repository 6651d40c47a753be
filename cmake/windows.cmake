# The target `system`: what the program is built with on Windows, by MinGW-w64. All is linked in.
enable_language(RC)
set(SYSTEM_FOLDER src/base/windows)
set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
set(CMAKE_SHARED_LIBRARY_PREFIX "")
pkg_check_modules(LIBRARIES REQUIRED gmp jansson libconfig nettle zlib)

# write_exports(FILE LIBRARY HEADER PATTERN) lists the functions in the header that match.
function(write_exports file library header pattern)
  file(READ ${header} declarations)
  string(REGEX MATCHALL "[\n *]${pattern}\\(" names "${declarations}")
  list(TRANSFORM names REPLACE "[\n *(]" "")
  list(REMOVE_DUPLICATES names)
  list(JOIN names "\n" lines)
  file(CONFIGURE OUTPUT ${file} CONTENT "LIBRARY ${library}\nEXPORTS\n${lines}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
endfunction()

# OpenCL's headers suit any system, but must be seen without those that lie beside them.
find_path(OPENCL_HEADERS cl.h PATHS /usr/include/CL REQUIRED)
file(COPY ${OPENCL_HEADERS} DESTINATION ${PROJECT_BINARY_DIR}/opencl)

# OpenCL.dll comes with a driver, so it is loaded only at the first call.
write_exports(opencl/OpenCL.def OpenCL.dll ${OPENCL_HEADERS}/cl.h "cl[A-Z][A-Za-z0-9]+")
execute_process(COMMAND ${CMAKE_DLLTOOL} --input-def OpenCL.def --output-delaylib libOpenCL.a
                WORKING_DIRECTORY ${PROJECT_BINARY_DIR}/opencl COMMAND_ERROR_IS_FATAL ANY)

set(LIBRARY_EXPORTS ${PROJECT_BINARY_DIR}/cllucas-fft.def)
write_exports(${LIBRARY_EXPORTS} cllucas-fft.dll ${PROJECT_SOURCE_DIR}/include/cllucas/fft.h
              "cllucas_fft_[a-z_]+")

configure_file(packaging/windows/cllucas.rc.in cllucas.rc @ONLY)
set(PROGRAM_RESOURCES ${PROJECT_BINARY_DIR}/cllucas.rc)

add_library(system INTERFACE)
target_include_directories(system SYSTEM INTERFACE ${LIBRARIES_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/opencl)
target_compile_definitions(system INTERFACE _WIN32_WINNT=0x0A00 _POSIX_THREAD_SAFE_FUNCTIONS LIBCONFIG_STATIC)
target_link_directories(system INTERFACE ${LIBRARIES_LIBRARY_DIRS} ${PROJECT_BINARY_DIR}/opencl)
target_link_libraries(system INTERFACE ${LIBRARIES_LIBRARIES} OpenCL bcrypt ntdll shlwapi)
target_link_options(system INTERFACE -static LINKER:--stack,0x800000) # as on Linux
