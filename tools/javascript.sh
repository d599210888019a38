# shellcheck shell=bash
# Installs what the JavaScript tests, benchmarks and example need. Sourced by
# scripts that have set $root to the repository.

# shellcheck source=tools/environment.sh
source "${root:?}/tools/environment.sh"

# Makes node_modules match the lock file, and puts its programs on PATH. Call
# activate_toolchain first, which provides Node.
activate_node_modules() {
  (
    cd "$root" && flock 9 || exit
    cmp -s package-lock.json node_modules/.installed && exit
    echo "Installing the packages of package.json into $root/node_modules" >&2
    npm ci >&2 && cp package-lock.json node_modules/.installed
  ) 9<"$root/package.json" || return
  export PATH="$root/node_modules/.bin:$PATH"
}

# Builds the npm package and unpacks it into node_modules, so that any script of
# the repository can import it.
install_package() {
  activate_toolchain
  activate_node_modules
  (cd "$root" && tools/bazel build //web:package)
  local tarball=$root/bazel-bin/web/weldnn.tgz folder=$root/node_modules/weldnn
  [[ $folder/.unpacked -nt $tarball ]] && return
  rm -rf "$folder" && mkdir "$folder"
  tar -xzf "$tarball" -C "$folder" --strip-components=1
  touch "$folder/.unpacked"
}

# Three of the benchmark's models, MiniLM's tokenizer, and the names of
# ImageNet's classes.
fetch_models() {
  export WELDNN_CACHE=$weldnn_cache
  "$root/tools/benchmark/run" --export-only resnet18 mobilenet_v2 minilm
  local peers models=$weldnn_cache/models
  [[ -s $models/imagenet-labels.txt ]] && return
  peers=$(ensure_environment "$root/tools/benchmark/environment.yml")
  PYTHONNOUSERSITE=1 HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_UPDATE_CHECK=1 "$peers/bin/hf" download \
    Xenova/all-MiniLM-L6-v2 config.json tokenizer.json tokenizer_config.json \
    --local-dir "$models/minilm-tokenizer" >&2
  "$peers/bin/python" -s -c 'from torchvision.models import ResNet18_Weights as w
print(*w.DEFAULT.meta["categories"], sep="\n")' >"$models/imagenet-labels.txt"
}

# The models and inputs $@ of tools/benchmark/transformers_js/files.py.
fetch_for_transformers_js() {
  local peers
  peers=$(ensure_environment "$root/tools/benchmark/environment.yml")
  type -P flite >/dev/null || install_debian_packages flite
  WELDNN_CACHE=$weldnn_cache PYTHONPATH=$root/tools/benchmark PYTHONNOUSERSITE=1 ORT_DISABLE_TELEMETRY=1 \
    HF_HUB_DISABLE_TELEMETRY=1 "$peers/bin/python" -m transformers_js.files "$@" >&2
}

# Only root gets them installed unasked.
install_debian_packages() {
  if ((EUID != 0)) || ! type -P apt-get >/dev/null; then
    echo "Install these first, as Debian names them: $*" >&2
    return 1
  fi
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}
