# CMake has one C++ compiler for a project. So a SYCL target's commands go through launch.sh, which
# puts olsycl++ in its place. compile_commands.json leaves launchers out, and stays fit for clangd.

# SOURCES is accepted for other implementations' sake: olsycl++ tells SYCL sources from others.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TARGET SOURCES)
  get_property(compat GLOBAL PROPERTY _OLSYCL_COMPAT)
  # Intel's also takes a target alone.
  if(compat AND ARGC EQUAL 1)
    set(arg_TARGET "${ARGV0}")
    unset(arg_UNPARSED_ARGUMENTS)
  endif()
  if(NOT arg_TARGET OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: add_sycl_to_target(TARGET name [SOURCES file...])")
  elseif(NOT TARGET "${arg_TARGET}")
    message(FATAL_ERROR "add_sycl_to_target: there is no target called ${arg_TARGET}.")
  elseif(NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang)$")
    message(FATAL_ERROR "add_sycl_to_target needs the language CXX, with g++, clang++ or olsycl++.")
  endif()
  get_target_property(type "${arg_TARGET}" TYPE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    message(FATAL_ERROR "add_sycl_to_target: ${arg_TARGET} compiles nothing. Call it on each "
      "target that includes its headers.")
  endif()
  get_target_property(done "${arg_TARGET}" _OLSYCL_DONE)
  if(done)
    return()
  endif()
  set_property(TARGET "${arg_TARGET}" PROPERTY _OLSYCL_DONE TRUE)

  # target_link_libraries would bind the project to one of its two signatures.
  set_property(TARGET "${arg_TARGET}" APPEND PROPERTY LINK_LIBRARIES olsycl::olsycl)
  set_property(TARGET "${arg_TARGET}" APPEND PROPERTY INTERFACE_LINK_LIBRARIES olsycl::olsycl)
  target_compile_features("${arg_TARGET}" PRIVATE cxx_std_17)
  target_compile_definitions("${arg_TARGET}" PRIVATE __OLSYCL__=1)
  get_property(variables GLOBAL PROPERTY _OLSYCL_FLAG_VARIABLES)
  foreach(variable IN LISTS variables)
    foreach(flags IN LISTS ${variable})
      target_compile_options("${arg_TARGET}" PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:${flags}>")
    endforeach()
  endforeach()

  string(REPLACE ";" "," targets "${OLSYCL_TARGETS}")
  if(targets)
    # Makefiles compile again when a definition changes, but not when a launcher does.
    string(MD5 digest "${targets}")
    target_compile_definitions("${arg_TARGET}" PRIVATE OLSYCL_TARGETS_DIGEST=${digest})
  endif()
  _olsycl_launcher(launcher "${targets}")
  foreach(property CXX_COMPILER_LAUNCHER CXX_LINKER_LAUNCHER)
    get_property(own TARGET "${arg_TARGET}" PROPERTY ${property})
    set_property(TARGET "${arg_TARGET}" PROPERTY ${property} ${launcher} ${own})
  endforeach()

  # Only olsycl++ and its own version of clang write module files that olsycl++ can read.
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../olsycl/llvm-version" llvm)
  if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^${llvm}"))
    set_property(TARGET "${arg_TARGET}" PROPERTY CXX_SCAN_FOR_MODULES FALSE)
  endif()
endfunction()

# Whether the project's own compiler is olsycl++, under any name.
function(_olsycl_is_compiler result)
  separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${words} --version
    OUTPUT_VARIABLE version ERROR_QUIET)
  string(REGEX MATCH "^olsycl" found "${version}")
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

# The start of a command line, as launch.sh describes it.
function(_olsycl_launcher result targets)
  separate_arguments(words UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
  set(compiler "${CMAKE_CXX_COMPILER}" ${words})
  _olsycl_is_compiler(is_olsycl)
  set(options "")
  if(is_olsycl)
    set(kind olsycl)
  else()
    set(kind ${CMAKE_CXX_COMPILER_ID})
    file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" folder)
    get_filename_component(driver "${folder}/../../../bin/olsycl++" ABSOLUTE)
    list(APPEND options "driver=${driver}")
    # As in CXX="ccache g++".
    if(words MATCHES "^([^-;][^;]*)")
      list(APPEND options "second=${CMAKE_MATCH_1}")
    endif()
  endif()
  if(kind STREQUAL "GNU")
    # Both compilers must use one C++ library, which on a cluster is seldom the system's.
    execute_process(COMMAND ${compiler} -print-libgcc-file-name
      OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    get_filename_component(gcc "${libgcc}" DIRECTORY)
    list(APPEND options "gcc=${gcc}")
  endif()
  if(targets)
    list(APPEND options "targets=${targets}")
  endif()
  get_property(compat GLOBAL PROPERTY _OLSYCL_COMPAT)
  if(compat)
    list(APPEND options compat=yes)
  endif()
  set(${result} /bin/sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch.sh"
    "compiler=${CMAKE_CXX_COMPILER}" ${options} -- PARENT_SCOPE)
endfunction()
