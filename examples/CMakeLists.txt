cmake_minimum_required(VERSION 3.18)
project(cllucas-fft-examples LANGUAGES C)

find_package(cllucas REQUIRED)

foreach(name blur round_trip)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE cllucas::fft m)
endforeach()
