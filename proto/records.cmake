# Turns the protos' tables of packed records into C++ structs:
#
#   cmake -P records.cmake OUTPUT PROTO...
#
# docs/architecture.md describes the tables, under "Packed records".

cmake_minimum_required(VERSION 3.22)

set(heading "// ([A-Za-z0-9]+), ([0-9]+) bytes:")
set(row "//  +([0-9]+) +([][A-Za-z0-9]+) +([a-z0-9_.]+)")

# Sets `type` to the C++ for a table's type, such as double[4][2].
function(to_cpp type)
  string(REGEX REPLACE "^(u?int[0-9]+)" "\\1_t" type ${type})
  string(REGEX REPLACE "^float(.*)\\[3]$" "Vec3f\\1" type ${type})
  string(REGEX REPLACE "^int32_t(.*)\\[3]$" "Vec3i\\1" type ${type})
  string(REGEX REPLACE "^double(.*)\\[2]$" "Point2\\1" type ${type})
  while(type MATCHES "^([^[]+)(.*)\\[([0-9]+)]$")
    set(type "std::array<${CMAKE_MATCH_1}, ${CMAKE_MATCH_3}>${CMAKE_MATCH_2}")
  endwhile()
  set(type "${type}" PARENT_SCOPE)
endfunction()

math(EXPR last "${CMAKE_ARGC} - 1")
foreach(i RANGE 4 ${last})
  file(READ "${CMAKE_ARGV${i}}" proto)
  string(REGEX MATCHALL "${heading}|${row}" lines "${proto}")
  foreach(line IN LISTS lines)
    if(line MATCHES "${heading}")
      set(record ${CMAKE_MATCH_1})
      set(${record}_bytes ${CMAKE_MATCH_2})
      list(APPEND records ${record})
    elseif(line MATCHES "// +0 +([A-Za-z0-9]+) +[.][.][.]")
      set(${record}_rows ${${CMAKE_MATCH_1}_rows})
    else()
      list(APPEND ${record}_rows "${line}")
    endif()
  endforeach()
endforeach()

# The compiler checks each offset and size, so a wrong or lost row stops the build.
foreach(record IN LISTS records)
  string(APPEND structs "struct ${record} {\n"
         "  static constexpr size_t kBytes = ${${record}_bytes};\n")
  set(end 0)
  set(checks "")
  foreach(line IN LISTS ${record}_rows)
    string(REGEX MATCH "${row}" line "${line}")
    set(offset ${CMAKE_MATCH_1})
    set(field ${CMAKE_MATCH_3})
    to_cpp(${CMAKE_MATCH_2})
    string(APPEND structs "  ${type} ${field}{};\n")
    string(APPEND checks "static_assert(${offset} == ${end} &&\n"
           "              ${offset} == offsetof(${record}, ${field}));\n")
    set(end "${offset} + sizeof(${record}::${field})")
  endforeach()
  string(APPEND structs "};\n${checks}static_assert(${record}::kBytes == ${end});\n\n")
endforeach()

file(WRITE "${CMAKE_ARGV3}" "\
// The packed records. Generated from the tables in the protos; do not edit.
// kBytes is a record's size on the wire, which sizeof may round up.

#ifndef HULLCAST_V1_RECORDS_H_
#define HULLCAST_V1_RECORDS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include \"core/geometry/point2.h\"
#include \"core/geometry/vec3.h\"

namespace hullcast::v1 {

${structs}}  // namespace hullcast::v1

#endif  // HULLCAST_V1_RECORDS_H_
")
