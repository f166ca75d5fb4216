# Under cmake-js this builds the addon. Under plain CMake it builds the native tests, which need no Node.
cmake_minimum_required(VERSION 3.18)
project(pinna CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON) # a prebuild must not look for libraries where it was made
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_compile_options(-Wall -Wextra -Wno-psabi -fno-math-errno)
if(DEFINED ENV{CI} AND EXISTS ${CMAKE_SOURCE_DIR}/test)
  add_compile_options(-Werror)
endif()
include_directories(native)

# Each line "export const NAME = 1;" of the constants that both languages share becomes PINNA_NAME=1.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/engine/constants.ts)
file(READ src/engine/constants.ts constants)
string(REGEX MATCHALL "[A-Z_]+ = [0-9]+" constants "${constants}")
list(TRANSFORM constants REPLACE "(.+) = " "PINNA_\\1=")
add_compile_definitions(${constants})

# The mathematics, which needs no library.
file(GLOB mathematics CONFIGURE_DEPENDS native/*/*.cpp)
list(FILTER mathematics EXCLUDE REGEX "native/(kernels/kernels.cpp|codec/)")
add_library(mathematics STATIC ${mathematics})
find_package(Threads REQUIRED)
target_link_libraries(mathematics PUBLIC Threads::Threads)

function(add_kernels name)
  add_library(${name} OBJECT native/kernels/kernels.cpp)
  target_compile_definitions(${name} PRIVATE PINNA_TABLE=${name}Kernels PINNA_SIMD_NAME="${name}")
  target_compile_options(${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_sources(mathematics PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  add_kernels(sse2)
  add_kernels(avx2 -mavx2 -mfma)
  add_kernels(avx512 -mavx512f -mavx512vnni -mfma)
elseif(CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_kernels(neon -mtune=cortex-a53) # the order of instructions matters most on a core that keeps to it
  add_kernels(dotprod -march=armv8.2-a+dotprod -mtune=cortex-a76)
else()
  add_kernels(neon -march=armv7-a -mfpu=neon-vfpv4)
endif()

if(CMAKE_JS_VERSION)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(codecs REQUIRED IMPORTED_TARGET sndfile speexdsp)
  file(GLOB glue CONFIGURE_DEPENDS binding/*.cpp native/codec/*.cpp)
  add_library(addon SHARED ${glue})
  set_target_properties(addon PROPERTIES PREFIX "" SUFFIX ".node")
  target_include_directories(addon SYSTEM PRIVATE ${CMAKE_JS_INC})
  target_compile_definitions(addon PRIVATE NAPI_VERSION=8 NAPI_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
  target_link_options(addon PRIVATE LINKER:-z,nodelete) # the pool's threads outlive a worker that loaded it
  target_link_libraries(addon PRIVATE mathematics PkgConfig::codecs)
else()
  file(GLOB checks CONFIGURE_DEPENDS test/native/*.cpp)
  add_executable(native-tests ${checks})
  # doctest is one header, the same for every architecture, but a cross compiler does not look where it lies.
  find_path(doctest doctest/doctest.h REQUIRED)
  file(COPY ${doctest}/doctest DESTINATION include)
  target_include_directories(native-tests SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/include)
  target_compile_options(native-tests PRIVATE -O1)
  target_link_libraries(native-tests PRIVATE mathematics)
  add_executable(workload EXCLUDE_FROM_ALL scripts/estimate/workload.cpp)
  target_link_libraries(workload PRIVATE mathematics)
endif()
