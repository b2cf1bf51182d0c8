#!/bin/sh
# Prints the prefix of an LLVM whose major version is $1. If there is none, it prints Debian's, which
# `make setup` can fill.
debian=/usr/lib/llvm-$1
for config in "$debian/bin/llvm-config" "llvm-config-$1" "llvm-config$1" llvm-config; do
  case $("$config" --version 2>/dev/null) in
    "$1".*) exec "$config" --prefix ;;
  esac
done
echo "$debian"
