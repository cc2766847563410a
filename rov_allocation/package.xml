<?xml version="1.0"?>
<package format="3">
  <name>rov_allocation</name>
  <version>0.1.0</version>
  <description>Thrust allocation for underwater vehicles.</description>
  <maintainer email="maintainers@example.org">ROV Survey maintainers</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rov_common</exec_depend>
  <exec_depend>rov_interfaces</exec_depend>
  <test_depend>ament_cmake_pytest</test_depend>
  <test_depend>ament_index_python</test_depend>
  <test_depend>nav_msgs</test_depend>
  <test_depend>python3-psutil</test_depend>
  <test_depend>python3-scipy</test_depend>
  <test_depend>python3-yaml</test_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
