# What differs between POSIX and Windows. Code for one of them is in files named *_posix.c and
# *_windows.c.

# Removes the other system's files from a list of sources.
function(clr_keep_this_system list)
  if(WIN32)
    list(FILTER ${list} EXCLUDE REGEX "_posix\\.c$")
  else()
    list(FILTER ${list} EXCLUDE REGEX "_windows\\.c$")
  endif()
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

if(WIN32)
  if(NOT MINGW)
    message(FATAL_ERROR "On Windows, clprobe and libclrecords are built with MinGW-w64.")
  endif()
  # The compiler checks formats against Microsoft's printf, and _GNU_SOURCE selects MinGW's.
  # MinGW's isnan and its like are macros that name the float version for a double too.
  target_compile_options(clr_settings INTERFACE
    -Wno-format -Wno-format-nonliteral -Wno-format-security -Wno-format-y2k -Wno-float-conversion
    "SHELL:-include records/system/strings_windows.h")
  # So that the DLL and clprobe.exe need none of the compiler's DLLs.
  add_link_options(-static)
endif()
