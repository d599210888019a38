/* Other packages bring an LLVM, a protobuf and an Abseil of their own. */
{
  global:
    PyInit__native;
  local:
    *;
};
