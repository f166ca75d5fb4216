# Sourced by the other scripts. Goes to the project's root and defines what they share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Installs those of the named Debian packages that are missing.
need() {
  local missing=()
  for package in "$@"; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

version() { node -p 'require("./package.json").version'; }

install_modules() {
  node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major > 20 || (major === 20 && minor >= 19) ? 0 : 1)' ||
    { echo "Pinna needs Node 20.19 or later, which Debian 13 and the current Raspberry Pi OS have." >&2 && exit 1; }
  command -v npm >/dev/null || need npm
  # A link leads to another checkout's modules, which npm ci would empty.
  [ -L node_modules ] || [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund
}

build() {
  install_modules
  need g++ make cmake pkg-config libsndfile1-dev libspeexdsp-dev alsa-utils
  npm run --silent build
}
