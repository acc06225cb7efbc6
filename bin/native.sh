# shellcheck shell=bash
# Sourced by bin/oriel: its commands for C and Fortran programs. $native holds lib and include.
: "${native:?}" "${jdk:?}" "${classpath:?}" "${caches:?}" "${rank_options:?}"

need_library() {
  [[ -f $native/lib/libmpi_abi.so.1 ]] ||
    die "this build has no C and Fortran library; install gcc and libc6-dev, then build again with mvn package"
}

# compile COMPILER [ARGUMENT...], as mpicc does.
compile() {
  local command argument show=false link=true
  need_library
  read -ra command <<<"$1"
  shift
  (($#)) || die "give the arguments of ${command[0]}, such as: -O2 program.c -o program"
  for argument; do
    case $argument in
      -show) show=true && continue ;;
      -c | -S | -E | -M | -MM | -fsyntax-only) link=false ;;
    esac
    command+=("$argument")
  done
  command+=("-I$native/include")
  if $link && [[ $* != -v ]]; then
    command+=("-L$native/lib" -Xlinker -rpath -Xlinker "$native/lib" -lmpi_abi)
  fi
  if $show; then
    argument=$(printf '%q ' "${command[@]}")
    echo "${argument% }"
    exit
  fi
  command -v "${command[0]}" >/dev/null || die "there is no ${command[0]} on PATH; install it, or name a compiler in MPI_CC or MPI_FC"
  exec "${command[@]}"
}

# With mpif.h, one routine is called with buffers of several types, which gfortran must be told.
compile_fortran() {
  local compiler=${MPI_FC:-gfortran}
  [[ " $* " != *' -fdefault-integer-8 '* ]] || die "-fdefault-integer-8 cannot work: MPI's integer arguments have 4 bytes"
  [[ " $* " != *' -fdefault-real-8 '* ]] || echo "oriel: under -fdefault-real-8, MPI_REAL still has 4 bytes; use MPI_REAL8" >&2
  if [[ $compiler == *gfortran* ]]; then compiler+=' -fallow-argument-mismatch'; fi
  compile "$compiler" "$@"
}

# What libmpi_abi.so starts: the path of libjvm.so, then an option on each line.
describe_jvm() {
  local options
  read -rd '' -a options <<<"$rank_options" || true
  if [[ -z ${JAVA_OPTS:-} && -f $caches/jdk && $(<"$caches/jdk") == "$jdk" ]]; then
    options+=("-XX:AOTCache=$caches/rank.aot" -Xlog:aot=off)
  fi
  printf '%s\n' "$jdk/lib/server/libjvm.so" "${options[@]}" "-Djava.class.path=$classpath"
}

is_executable() {
  [[ $1 != -* && $1 != *.java && $1 != *.jar ]] && type -P -- "$1" >/dev/null
}

# exec_native PROGRAM [ARGUMENT...]. The program may be a script or a debugger that runs another.
exec_native() {
  local libraries
  need_library
  export LD_LIBRARY_PATH=$native/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export LIBMPI_ABI_JVM=${LIBMPI_ABI_JVM:-$(describe_jvm)}
  libraries=$(ldd "$(type -P -- "$1")" 2>/dev/null) || true
  if [[ $libraries =~ libmpi_abi\.so[.0-9]*\ =\>\ (/[^$'\n']*)\ \( ]] &&
    [[ ! ${BASH_REMATCH[1]} -ef $native/lib/libmpi_abi.so.1 ]]; then
    # The program's RPATH comes before LD_LIBRARY_PATH.
    export LD_PRELOAD=${LD_PRELOAD:+$LD_PRELOAD:}$native/lib/libmpi_abi.so.1
  elif [[ $libraries =~ libmpi(ch)?\.so[.0-9]* ]]; then
    die "$1 is linked with ${BASH_REMATCH[0]}, which is another MPI's own library; build it with oriel cc, oriel fc or mpicc_abi"
  fi
  exec "$@"
}
