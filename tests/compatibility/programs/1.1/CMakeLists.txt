cmake_minimum_required(VERSION 3.16)
project(WeldNNPrograms C CXX)

find_package(WeldNN 1.1 REQUIRED)

enable_testing()
foreach(language c cc)
  add_executable(session_${language} session.${language})
  target_link_libraries(session_${language} WeldNN::weldnn)
  add_test(NAME ${language} COMMAND session_${language}
           WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endforeach()
