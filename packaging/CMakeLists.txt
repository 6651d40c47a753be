include(GNUInstallDirs)

install(TARGETS cllucas)
install(FILES cllucas.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completion.bash RENAME cllucas
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cllucas.cfg.example cllucas.sbatch ../README.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

# The unit names the program by its full path, which is known only at the time of installing.
install(CODE "
  set(PROGRAM \"\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_BINDIR}/cllucas\")
  if(CMAKE_INSTALL_PREFIX MATCHES \"/_CPack_Packages/\")
    set(PROGRAM /usr/${CMAKE_INSTALL_BINDIR}/cllucas)
  endif()
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/cllucas.service.in\"
                 \"${CMAKE_CURRENT_BINARY_DIR}/cllucas.service\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/cllucas.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The cllucas project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_PACKAGE_DESCRIPTION "Runs Lucas-Lehmer and PRP tests through OpenCL, alone or for GIMPS.")
include(CPack)
