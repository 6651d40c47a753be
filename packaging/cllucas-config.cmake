# For find_package(cllucas), which gives the target cllucas::fft.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
include("${CMAKE_CURRENT_LIST_DIR}/cllucas-targets.cmake")
set_property(TARGET cllucas::fft APPEND PROPERTY INTERFACE_LINK_LIBRARIES OpenCL::OpenCL)
