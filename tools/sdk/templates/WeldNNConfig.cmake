# find_package(WeldNN) gives these targets:
#
#   WeldNN::weldnn      the compiler and the runtime, for C and C++
#   WeldNN::runtime     the runtime alone, for C and C++

if(TARGET WeldNN::weldnn)
  return()
endif()

get_filename_component(_weldnn_sdk "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

function(_weldnn_import name library)
  add_library(WeldNN::${name} SHARED IMPORTED)
  set_target_properties(WeldNN::${name} PROPERTIES
    IMPORTED_LOCATION "${_weldnn_sdk}/lib/${library}"
    IMPORTED_SONAME "${library}"
    INTERFACE_INCLUDE_DIRECTORIES
      "${_weldnn_sdk}/include;${_weldnn_sdk}/include/weldnn/third_party"
    INTERFACE_LINK_DIRECTORIES "${_weldnn_sdk}/lib/weldnn"
    INTERFACE_LINK_LIBRARIES "${_weldnn_sdk}/lib/weldnn/libweldnn_abseil.so")
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(WeldNN::${name} INTERFACE cxx_std_20)
  endif()
endfunction()

_weldnn_import(weldnn libweldnn.so)
_weldnn_import(runtime libweldnn_runtime.so)

unset(_weldnn_sdk)
