# shellcheck shell=bash
# Shared by the scripts in this folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages SECTION...: installs what is missing of those sections of packages.txt.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: install the equivalents of scripts/packages.txt yourself." >&2
    return
  fi
  local installed wanted missing as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
  wanted=$(awk -v sections=" $* " '
    /^\[/ { on = index(sections, " " substr($1, 2, length($1) - 2) " "); next }
    on && /^[a-z0-9]/ { print $1 }' "$root/scripts/packages.txt")
  mapfile -t missing < <(comm -23 <(sort -u <<<"$wanted") <(sort -u <<<"$installed"))
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# configure PRESET: runs CMake, and shows its output only if it fails.
configure() {
  local output
  output=$(cd "$root" && cmake --preset "$1" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# build PRESET TARGET...
build() {
  configure "$1"
  cmake --build "$root/build/$1" --target "${@:2}" >&2
}

# usage: prints the comment at the top of the calling script.
usage() {
  sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}
