# shellcheck shell=bash
# Sourced by the scripts beside it. find_jdk sets $jdk, or says how to get one and fails.

# Reads the release file, which is far quicker than starting java.
is_jdk_25() {
  local line
  [[ -x $1/bin/javac && -r $1/release ]] || return 1
  while read -r line; do
    if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
      return $((BASH_REMATCH[1] < 25))
    fi
  done <"$1/release"
  return 1
}

find_jdk() {
  jdk=${JAVA_HOME:-}
  if is_jdk_25 "$jdk"; then return; fi
  if jdk=$(command -v javac) && jdk=$(readlink -f "$jdk"); then
    jdk=${jdk%/bin/javac}
    if is_jdk_25 "$jdk"; then return; fi
  fi
  for jdk in /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /usr/local/* /opt/* /opt/java/* \
    ~/.sdkman/candidates/java/* ~/.jdks/* ~/.asdf/installs/java/* \
    ~/.local/share/mise/installs/java/* /Library/Java/JavaVirtualMachines/*/Contents/Home; do
    if is_jdk_25 "$jdk"; then return; fi
  done
  echo "oriel: found no JDK 25 or newer in JAVA_HOME, on PATH or in the usual places." >&2
  echo "Install one (openjdk-25-jdk, or from https://adoptium.net) and set JAVA_HOME to it." >&2
  return 1
}
