cmake_minimum_required(VERSION 3.18)
project(cllucas VERSION 0.1.0 LANGUAGES C DESCRIPTION "Mersenne prime tester for GPUs")

option(CLLUCAS_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
option(CLLUCAS_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(CLLUCAS_TESTS "Build the tests; scripts/common.sh lists what they need" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
if(WIN32)
  include(cmake/windows.cmake)
else()
  include(cmake/linux.cmake)
endif()

if(CLLUCAS_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -g -O1)
  add_link_options(-fsanitize=address,undefined)
endif()

set(WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
             -Wmissing-prototypes -Wformat=2 -Wno-format-nonliteral)
if(CLLUCAS_WARNINGS_AS_ERRORS)
  list(APPEND WARNINGS -Werror)
endif()

file(GLOB_RECURSE KERNELS CONFIGURE_DEPENDS kernels/*.cl kernels/*.h)
add_custom_command(
  OUTPUT embedded.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=embedded.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${KERNELS} cmake/embed.cmake
  VERBATIM)

# Everything but main(), so that the tests link the same code.
file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER SOURCES EXCLUDE REGEX "/src/(cli/main|base/[a-z]+/[a-z0-9_]+)\\.c$")
file(GLOB SYSTEM_SOURCES CONFIGURE_DEPENDS ${SYSTEM_FOLDER}/*.c)
add_library(core STATIC ${SOURCES} ${SYSTEM_SOURCES} embedded.c)
target_include_directories(core PUBLIC include src ${SYSTEM_FOLDER} ${PROJECT_SOURCE_DIR})
set_target_properties(core PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_compile_definitions(core PUBLIC _GNU_SOURCE CLLUCAS_VERSION="${PROJECT_VERSION}"
                                       CLLUCAS_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
target_compile_options(core PRIVATE ${WARNINGS} -ffunction-sections -fdata-sections)
target_link_libraries(core PUBLIC system Threads::Threads m)

add_executable(cllucas src/cli/main.c ${PROGRAM_RESOURCES})
target_compile_options(cllucas PRIVATE ${WARNINGS})
target_link_libraries(cllucas PRIVATE core)

# The FFT library is those parts of the same code that its public functions reach.
add_library(fft SHARED src/fft/library/plan.c src/fft/library/enqueue.c ${LIBRARY_EXPORTS})
set_target_properties(fft PROPERTIES OUTPUT_NAME cllucas-fft VERSION ${PROJECT_VERSION} SOVERSION 0
                                     C_VISIBILITY_PRESET hidden)
target_include_directories(fft INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_options(fft PRIVATE ${WARNINGS})
target_link_libraries(fft PRIVATE core)
target_link_options(fft PRIVATE LINKER:--gc-sections,--as-needed)

if(NOT WIN32) # which has no installing, but a zip from scripts/release
  add_subdirectory(packaging)
endif()

if(CLLUCAS_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
