if(WIN32)
  add_subdirectory(windows)
  return()
endif()

pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3l)
find_program(PYTEST NAMES pytest-3 pytest REQUIRED)

# The tests run on PoCL, whatever other devices there are.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/vendors/pocl.icd "libpocl.so.2\n")

# Built kernels are kept between runs of the tests, and out of the user's own cache.
set(CLLUCAS_TEST_CACHE ${CMAKE_CURRENT_BINARY_DIR}/cache CACHE PATH "Where the tests keep kernels")
set(TEST_ENVIRONMENT
    XDG_CACHE_HOME=${CLLUCAS_TEST_CACHE}
    OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors/
    POCL_WORK_GROUP_SPECIALIZATION=0 # or PoCL compiles each kernel twice
    PYTHONDONTWRITEBYTECODE=1
    CLLUCAS_BUILD=${PROJECT_BINARY_DIR}
    ASAN_OPTIONS=verify_asan_link_order=0:quarantine_size_mb=32
    LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp)

add_library(support STATIC unit/support.c unit/cards.c unit/faulty_engine.c)
target_link_libraries(support PUBLIC core PkgConfig::CMOCKA)

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  add_test(NAME unit/${name} COMMAND ${name})
  set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()

# This one alone may see the machine's other devices.
set_tests_properties(unit/test_gpu PROPERTIES ENVIRONMENT XDG_CACHE_HOME=${CLLUCAS_TEST_CACHE}
                                              SKIP_RETURN_CODE 77)

target_link_libraries(test_fft_library PRIVATE PkgConfig::FFTW)

target_sources(test_kernel_faults PRIVATE faults/planter.c)
set_source_files_properties(
  faults/planter.c
  PROPERTIES COMPILE_DEFINITIONS FAULTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/faults"
             OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/faults/sites.cl)

# A locale that writes a decimal comma, as a caller of the library may have.
add_custom_command(TARGET test_fft_library POST_BUILD COMMAND localedef -i de_DE -f ISO-8859-1 ./de_DE)
set_property(TEST unit/test_fft_library APPEND PROPERTY ENVIRONMENT LOCPATH=${CMAKE_CURRENT_BINARY_DIR})

foreach(name blur round_trip)
  add_executable(${name} ../examples/${name}.c)
  target_link_libraries(${name} PRIVATE core)
endforeach()

foreach(name time_proof compare_fft)
  add_executable(${name} benchmarks/${name}.c)
  target_link_libraries(${name} PRIVATE core)
endforeach()

add_executable(write_kernels cards/write_kernels.c unit/cards.c)
target_link_libraries(write_kernels PRIVATE core)

foreach(name faulty_disk faulty_device faulty_objects)
  add_library(${name} MODULE shims/${name}.c)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_library(nvidia-ml MODULE shims/nvml.c)
add_library(nvidia-opencl MODULE shims/nvidia_driver.c)
target_link_libraries(nvidia-opencl PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(nvidia-ml nvidia-opencl PROPERTIES SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY nvidia)

file(GLOB PROGRAM_TESTS CONFIGURE_DEPENDS program/test_*.py)
foreach(source ${PROGRAM_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME program/${name} COMMAND ${PYTEST} -q -p no:cacheprovider ${source})
  set_tests_properties(program/${name} PROPERTIES ENVIRONMENT "${TEST_ENVIRONMENT}")
endforeach()

# The longest start first.
set_tests_properties(program/test_devices program/test_other_cards program/test_dead_devices
                     unit/test_fft_library unit/test_engine unit/test_radices unit/test_kernel_faults
                     PROPERTIES COST 100)
