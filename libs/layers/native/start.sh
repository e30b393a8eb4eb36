# Runs the program at $1. If it is not there yet, asks for its source, a tar archive of $2 bytes.
compile() {
  cd "$build" &&
    head -c "$source_bytes" | tar -x --no-same-owner &&
    TMPDIR=. gcc -std=gnu11 -D_GNU_SOURCE -O2 -pthread -o program ./*.c &&
    mv program "$program"
}

program=$1
source_bytes=$2
if [ ! -x "$program" ]; then
  printf 'needsSource\t\n'
  if ! log=$(exec 2>&1 && build=$(mktemp -d "$program.XXXXXX") && trap 'rm -rf "$build"' EXIT && compile); then
    printf 'unavailable\tThe snapshot helper cannot be compiled: %.300s\n' "$(echo "$log" | tr '\n' ' ')"
    exit 1
  fi
fi
exec "$program"
