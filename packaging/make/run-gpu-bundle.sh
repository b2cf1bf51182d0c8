#!/bin/sh
# Runs the GPU bundle that holds it. Arguments choose among its parts; without any, all run.
set -u

parts="cxx-tests conformance rust gpu-calls gpu-kernels openmp kernels launches"
RUN_BUNDLE=$(cd "$(dirname "$0")" && pwd)
LD_LIBRARY_PATH="$RUN_BUNDLE/target/stage/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
export RUN_BUNDLE LD_LIBRARY_PATH OLSYCL_DEVICES=cuda
programs="$RUN_BUNDLE/programs"
olsycl="$RUN_BUNDLE/target/stage/bin/olsycl"

# shellcheck disable=SC2086 # The list is split on purpose.
[ $# -gt 0 ] || set -- $parts
for part; do
  case " $parts " in
    *" $part "*) ;;
    *) echo "There is no part '$part'; choose among: $parts" >&2 && exit 2 ;;
  esac
done

# The bundle has no compiler, which the set-up check reports and no part needs.
"$olsycl" devices 2>&1 | sed '/^Set-up:/,$d'
if ! "$olsycl" devices --names | grep -q '^cuda:'; then
  echo "There is no NVIDIA GPU to run on." >&2
  exit 1
fi

summary="" status=0
for part; do
  printf '\n== %s\n' "$part"
  if case $part in
    cxx-tests) "$programs/cxx-tests" ;;
    conformance) "$programs/conformance" "$RUN_BUNDLE/conformance.ptx" ;;
    rust) "$programs/rust-user" ;;
    *) "$programs/compare" "$part" ;;
  esac then verdict=passed; else verdict=FAILED status=1; fi
  summary="$summary\n$verdict $part"
done
printf '\n== Summary%b\n' "$summary"
exit $status
