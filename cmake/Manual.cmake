# A script: writes OUT/man1/NAME*.1 and OUT/completions/NAME from what PROGRAM --help prints.
cmake_minimum_required(VERSION 3.20)

function(read_help result)
  execute_process(COMMAND ${EMULATOR} "${PROGRAM}" ${ARGN} --help
                  OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Help is never split into a list, since it may hold semicolons and brackets.
function(write_page page help related)
  string(REPLACE "\\" "\\e" help "${help}")
  string(REPLACE "-" "\\-" help "${help}")
  string(REGEX REPLACE "\n([.'])" "\n\\\\&\\1" help "${help}")
  if(NOT help MATCHES
     "^Usage: ([^\n]*)\n\n([^\n]*)\n(.*)\n(Options|Commands):(\n.*)\n\nExample:\n  ([^\n]*(\n  [^\n]*)*)\n")
    message(FATAL_ERROR "The help of ${page} is not laid out as cmake/Manual.cmake expects.")
  endif()
  set(usage "${CMAKE_MATCH_1}")
  set(summary "${CMAKE_MATCH_2}")
  set(details "${CMAKE_MATCH_3}")
  string(TOUPPER "${CMAKE_MATCH_4}" heading)
  set(rows "${CMAKE_MATCH_5}")
  string(REPLACE "\n  " "\n" example "${CMAKE_MATCH_6}")
  string(REGEX REPLACE " *\n    +" "  " rows "${rows}")
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)  +" "\n.TP\n\\\\fB\\1\\\\fR\n\\\\&" rows "${rows}")
  string(TOUPPER "${page}" title)
  file(WRITE "${OUT}/man1/${page}.1"
    ".TH ${title} 1 \"\" \"clprobe ${VERSION}\" \"User Commands\"\n"
    ".SH NAME\n${page} \\- ${summary}\n.SH SYNOPSIS\n${usage}\n"
    ".SH DESCRIPTION\n${summary}\n${details}.SH ${heading}${rows}\n"
    ".SH EXAMPLE\n.nf\n${example}\n.fi\n"
    ".SH EXIT STATUS\n0 done, 1 failed, 2 bad usage or input, 3 nothing found.\n"
    ".SH SEE ALSO\n${related}\n")
endfunction()

# Appends the arms of the completion's `case "$command:$previous"` for one command.
function(add_arms command help)
  string(REGEX MATCH "\nOptions:\n.*\nExample:" help "${help}")
  string(REGEX MATCHALL "\n  --[a-z0-9-]+( [a-z0-9|-]+[|][a-z0-9-]+)?" rows "${help}")
  set(options "")
  foreach(row IN LISTS rows)
    string(REGEX MATCH "(--[a-z0-9-]+) ?(.*)" row "${row}")
    string(APPEND options " ${CMAKE_MATCH_1}")
    if(NOT "${CMAKE_MATCH_2}" STREQUAL "")
      string(REPLACE "|" " " choices "${CMAKE_MATCH_2}")
      string(APPEND arms "    ${command}:${CMAKE_MATCH_1}) words='${choices}' ;;\n")
    endif()
  endforeach()
  string(STRIP "${options}" options)
  set(arms "${arms}    ${command}:*) [[ $current == -* ]] && words='${options}' ;;\n" PARENT_SCOPE)
endfunction()

file(GLOB stale "${OUT}/man1/${NAME}-*.1")
file(REMOVE "${OUT}/man1/${NAME}.1" ${stale})
read_help(help)
set(related clprobe cltuner clrecords)
list(REMOVE_ITEM related ${NAME})
if(help MATCHES "\nCommands:(\n.*)\nExample:")
  string(REGEX MATCHALL "\n  [a-z-]+" commands "${CMAKE_MATCH_1}")
  list(TRANSFORM commands STRIP)
  list(JOIN commands " " words)
  set(arms "    :*) words='${words} --help --version' ;;\n")
  foreach(command IN LISTS commands)
    read_help(command_help ${command})
    write_page(${NAME}-${command} "${command_help}" "${NAME}(1)")
    add_arms(${command} "${command_help}")
    list(APPEND related ${NAME}-${command})
  endforeach()
else()
  add_arms("*" "${help}")
endif()
list(JOIN related "(1),\n" related)
write_page(${NAME} "${help}" "${related}(1)")

file(CONFIGURE OUTPUT "${OUT}/completions/${NAME}" @ONLY CONTENT [=[
# bash completion for @NAME@, generated from its --help. Where it offers nothing, bash offers files.
_@NAME@() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command= words=
    ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
    case "$command:$previous" in
@arms@    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _@NAME@ @NAME@
]=])
file(TOUCH "${OUT}/completions/${NAME}")
