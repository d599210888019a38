/* The host may have an LLVM of its own, as Mesa's drivers do. */
{
  global:
    napi_register_module_v1;
    node_api_module_get_api_version_v1;
    weldnn_helper_main;
  local:
    *;
};
