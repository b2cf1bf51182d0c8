# Runs a compile or link command of add_sycl_to_target: launch.sh NAME=VALUE... -- COMMAND...
#
#   compiler  The project's compiler, which COMMAND names after any launchers of its own
#   second    A word after it that is part of its name
#   driver    The olsycl++ to run in its place, unless it is one already
#   gcc       Its folder of libraries, if it is g++
#   targets   The value of --targets
#   compat    Anything, to pass --compat
set -eu

compiler='' second='' driver='' gcc='' targets='' compat=''
while [ "$1" != -- ]; do
  case $1 in
    compiler=*) compiler=${1#*=} ;;
    second=*) second=${1#*=} ;;
    driver=*) driver=${1#*=} ;;
    gcc=*) gcc=${1#*=} ;;
    targets=*) targets=${1#*=} ;;
    compat=*) compat=${1#*=} ;;
  esac
  shift
done
shift

step=link lto=''
for word; do
  case $word in
    -c) step=compile ;;
    -flto*) lto=yes ;;
  esac
done
# Only g++ can link what g++ has compiled for link-time optimisation.
if [ $step = link ] && [ -n "$gcc" ] && [ -n "$lto" ]; then
  link_with=${second:-$compiler} gcc=''
else
  link_with=''
fi

# Clang's OpenMP needs LLVM's library, which serves g++'s objects too.
openmp() {
  echo '-Wl,--push-state,--no-as-needed "$("$driver" -print-file-name=libomp.so)" -Wl,--pop-state'
}

# The words are quoted by reference, as ${1} and so on, which keeps long link lines fast.
line='' index=0 previous=''
for word; do
  index=$((index + 1))
  new="\"\${$index}\""
  if [ -n "$driver" ]; then
    case $word in
      "$compiler") new='"$driver"' ;;
      "$second") [ "$previous" != "$compiler" ] || new='' ;;
      */libgomp.so) new=$(openmp) ;;
      @*) ! grep -qs /libgomp.so "${word#@}" || new="$(openmp) $new" ;;
    esac
  fi
  line="$line $new" previous=$word
done
# The project's archiver and linker may not read our clang's bitcode.
if [ -n "$driver" ] && [ $step = compile ]; then
  line="$line -fno-lto"
fi
line="$line"' ${gcc:+"--gcc-install-dir=$gcc" -Wno-unknown-warning-option}'
line="$line"' ${link_with:+"--link-with=$link_with"} ${targets:+"--targets=$targets"}'
line="$line"' ${compat:+--compat}'
eval "exec $line"
