cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

# The variable that CMake's FindVulkan sets to glslc. Nothing below knows which compiler it is.
find_program(Vulkan_GLSLC_EXECUTABLE texelc REQUIRED)

# Compiles each shader to NAME.spv in the build folder, and again whenever it or a file that it includes changes.
function(add_shaders target)
  foreach(shader IN LISTS ARGN)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${shader}.spv")
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    add_custom_command(
      OUTPUT "${output}"
      COMMAND "${Vulkan_GLSLC_EXECUTABLE}" -O -I "${CMAKE_CURRENT_SOURCE_DIR}/include" -MD -MF "${output}.d"
              "${CMAKE_CURRENT_SOURCE_DIR}/${shader}" -o "${output}"
      DEPENDS "${shader}"
      DEPFILE "${output}.d"
      COMMENT "Compiling ${shader}"
      VERBATIM)
    list(APPEND outputs "${output}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()

add_shaders(spirv shaders/grey.comp shaders/screen.vert shaders/tonemap.frag)
