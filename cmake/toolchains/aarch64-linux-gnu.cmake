# Cross-compiles for 64-bit Arm Linux with Debian's or Ubuntu's gcc-aarch64-linux-gnu.
# CLPROBE_BOARD_ROOT names a folder with the board's libraries and headers under usr/. Without it
# they come from this machine's :arm64 packages, or else are built from source.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CLPROBE_BOARD_ROOT)
if(CLPROBE_BOARD_ROOT)
  set(CMAKE_FIND_ROOT_PATH ${CLPROBE_BOARD_ROOT})
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
  set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
  set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
  # Those folders mean nothing on the board.
  set(CMAKE_SKIP_BUILD_RPATH ON)
  set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,${CLPROBE_BOARD_ROOT}/usr/lib/aarch64-linux-gnu")
endif()
