include(GNUInstallDirs)

install(TARGETS cllucas)
add_custom_command(
  OUTPUT cllucas.1
  COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:cllucas> -DOUTPUT=cllucas.1
          -DTEMPLATE=${CMAKE_CURRENT_SOURCE_DIR}/cllucas.1.in -P ${PROJECT_SOURCE_DIR}/cmake/man_page.cmake
  DEPENDS cllucas cllucas.1.in ../cmake/man_page.cmake
  VERBATIM)
add_custom_target(man_page ALL DEPENDS cllucas.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cllucas.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME cllucas
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cllucas.cfg.example cllucas.logrotate cllucas.sbatch ../README.md ../CHANGELOG.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

# The tarball's program. Debian has no static OpenCL loader, so the shared one goes into lib/.
set(LINKED_IN ${LIBRARIES_LIBRARIES})
list(REMOVE_ITEM LINKED_IN OpenCL)
add_executable(portable EXCLUDE_FROM_ALL ../src/cli/main.c)
target_link_libraries(portable PRIVATE $<TARGET_FILE:core> -Wl,-Bstatic ${LINKED_IN} -Wl,-Bdynamic
                                       OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
target_include_directories(portable PRIVATE $<TARGET_PROPERTY:core,INCLUDE_DIRECTORIES>)
target_compile_definitions(portable PRIVATE $<TARGET_PROPERTY:core,COMPILE_DEFINITIONS>)
set_target_properties(portable PROPERTIES BUILD_RPATH $ORIGIN/lib)
add_dependencies(portable core)

# The FFT library. Both descriptions of it find their prefix from where they lie.
include(CMakePackageConfigHelpers)
install(TARGETS fft EXPORT cllucas-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ../include/ TYPE INCLUDE)
install(DIRECTORY ../examples TYPE DOC)
install(EXPORT cllucas-targets NAMESPACE cllucas:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cllucas)
write_basic_package_version_file(cllucas-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cllucas-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/cllucas-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/cllucas)
file(RELATIVE_PATH PKG_CONFIG_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(cllucas-fft.pc.in cllucas-fft.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cllucas-fft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The unit names the program by its full path, which is known only at the time of installing.
# Only an installation into /usr, as the package is, puts a file in /etc.
install(CODE "
  if(CMAKE_INSTALL_PREFIX STREQUAL /usr)
    file(INSTALL DESTINATION /etc/logrotate.d TYPE FILE RENAME cllucas
         FILES \"${CMAKE_CURRENT_SOURCE_DIR}/cllucas.logrotate\")
  endif()
  set(PROGRAM \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/cllucas\")
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/cllucas.service.in\"
                 \"${CMAKE_CURRENT_BINARY_DIR}/cllucas.service\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cllucas.service cllucas-autoprimenet.service
        DESTINATION lib/systemd/system)

file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/conffiles "/etc/logrotate.d/cllucas\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/conffiles)
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cllucas project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_PACKAGE_DESCRIPTION "Runs Lucas-Lehmer and PRP tests through OpenCL, alone or for GIMPS.")
include(CPack)
