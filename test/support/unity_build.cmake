# For the tests' colcon builds: compiles each C++ type support library as one file, which parses
# the headers once. The wheel's build compiles the same files one by one.
function(rov_unite_type_support)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  list(FILTER targets INCLUDE REGEX "^rov_interfaces__rosidl_typesupport_(fastrtps_c|.*cpp)$")
  if(targets)
    set_target_properties(${targets} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

cmake_language(DEFER CALL rov_unite_type_support)
