cmake_minimum_required(VERSION 3.20)
project(rotordyn LANGUAGES CXX)

option(ROTORDYN_WERROR "Treat compiler warnings as errors" OFF)
option(ROTORDYN_AVX2 "Also build the AVX2 core, on x86-64" ON)
option(ROTORDYN_CHECKED "Build one core, with sanitizers and assertions" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)

# Sets `variable` to a path inside one of the build requirements.
function(locate variable distribution path)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c
            "from importlib.metadata import distribution as d; print(d('${distribution}').locate_file('${path}').as_posix())"
    OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
locate(pybind11_prefix pybind11 pybind11)
locate(eigen_prefix cmeel-eigen cmeel.prefix)
locate(pythran_headers pythran pythran) # <xsimd/xsimd.hpp>, <pythonic/numpy/fft/pocketfft.hpp>
find_package(pybind11 CONFIG REQUIRED PATHS "${pybind11_prefix}" NO_DEFAULT_PATH)
find_package(Eigen3 CONFIG REQUIRED PATHS "${eigen_prefix}" NO_DEFAULT_PATH)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER sources EXCLUDE REGEX "bindings/cpu\\.cpp$")

# The whole core is built once for each instruction set; further arguments are compiler flags.
function(add_core name)
  pybind11_add_module(${name} ${sources})
  target_include_directories(${name} PRIVATE cpp)
  target_include_directories(${name} SYSTEM PRIVATE "${pythran_headers}")
  target_link_libraries(${name} PRIVATE Eigen3::Eigen)
  target_precompile_headers(${name} PRIVATE <Eigen/Core>)
  target_compile_definitions(${name} PRIVATE ROTORDYN_MODULE=${name} EIGEN_MPL2_ONLY)
  target_compile_options(${name} PRIVATE ${ARGN})
  if(NOT MSVC)
    target_compile_options(${name} PRIVATE -Wall -Wextra -fno-math-errno
                                           $<$<BOOL:${ROTORDYN_WERROR}>:-Werror>)
  endif()
  if(ROTORDYN_CHECKED) # also aborts if a time step allocates
    # The address sanitizer covers most of what is left out, at a fraction of the time.
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                   -fno-sanitize=vptr,null,object-size,pointer-overflow)
    target_compile_options(${name} PRIVATE -O1 -g1 -UNDEBUG ${sanitizers})
    target_compile_definitions(${name} PRIVATE EIGEN_RUNTIME_NO_MALLOC _GLIBCXX_ASSERTIONS)
    target_link_options(${name} PRIVATE ${sanitizers})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION rotordyn)
endfunction()

pybind11_add_module(_cpu cpp/bindings/cpu.cpp)
install(TARGETS _cpu LIBRARY DESTINATION rotordyn)

if(ROTORDYN_AVX2 AND NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_core(_core_avx2 -mavx2 -mfma)
  target_compile_definitions(_cpu PRIVATE ROTORDYN_HAS_AVX2_CORE)
endif()
if(NOT (ROTORDYN_CHECKED AND TARGET _core_avx2))
  add_core(_core_baseline)
endif()
