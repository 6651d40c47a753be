# cmake -DFOLDER=kernels -DOUTPUT=embedded.c -P embed.cmake
# Writes the definition of embedded_kernel in src/opencl/build.h.

file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*.cl" "${FOLDER}/*.h")
set(code "#include \"opencl/build.h\"\n\n#include <stdlib.h>\n#include <string.h>\n\n")
string(APPEND code "const char *embedded_kernel(const char *name) {\n")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" hex HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
  string(APPEND code "    if (strcmp(name, \"${name}\") == 0) {\n"
         "        static const unsigned char text[] = {${bytes}0};\n"
         "        return (const char *)text;\n    }\n")
endforeach()
file(WRITE "${OUTPUT}" "${code}    abort();\n}\n")
