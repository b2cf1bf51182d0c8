#!/bin/sh
# Installs the named Debian packages if they are missing. On other systems it only names them.
set -eu

if ! grep -qsx 'ID=debian' /etc/os-release; then
  echo "This needs your system's equivalents of these Debian packages: $*"
  exit 0
fi

missing=
for package in "$@"; do
  dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
    missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing with apt-get:$missing"
sudo=
if [ "$(id -u)" != 0 ]; then
  sudo=sudo
  if ! command -v sudo >/dev/null; then
    echo "That needs root, and there is no sudo. As root, run: apt-get install$missing" >&2
    echo "docs/guide/install.md says how to build without root." >&2
    exit 1
  fi
fi
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing
