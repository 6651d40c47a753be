# What test_*.py in this folder run under Wine.
pkg_check_modules(CMOCKA REQUIRED cmocka)

add_library(support STATIC ../unit/support.c ../unit/cards.c ../unit/faulty_engine.c)
target_link_libraries(support PUBLIC core ${CMOCKA_LIBRARY_DIRS}/libcmocka.dll.a)
file(COPY ${CMOCKA_LIBRARY_DIRS}/../bin/cmocka.dll DESTINATION .)

# The others need FFTW, clang or Linux's /proc, or stand in for calls that here come from a DLL.
foreach(name device_choice engine lengths pminus1 queue_file recovery sequences task)
  add_executable(test_${name} ../unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE support)
endforeach()

add_executable(round_trip ../../examples/round_trip.c)
target_link_libraries(round_trip PRIVATE fft system)

add_executable(other_program other_program.c)
target_link_libraries(other_program PRIVATE core)
target_link_options(other_program PRIVATE -municode)
