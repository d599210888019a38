# Builds the examples against an unpacked SDK:
#
#   cmake -S examples -B build -DCMAKE_PREFIX_PATH=/path/to/weldnn-sdk
#   cmake --build build

cmake_minimum_required(VERSION 3.16)
project(WeldNNExamples C CXX)

find_package(WeldNN REQUIRED)

foreach(name edges train_norm)
  add_executable(${name} ${name}.cc)
  target_link_libraries(${name} WeldNN::weldnn)
endforeach()

add_executable(run_weld run_weld.c)
target_link_libraries(run_weld WeldNN::runtime)
