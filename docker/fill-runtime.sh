#!/bin/sh
# Copies the guest and the programs that it needs from this image into the volume at $1. Each program comes with its
# libraries and its loader, so it runs in any other image, whichever C library that has.
set -eu
runtime=$1
[ -e "$runtime/guest.cjs" ] && exit 0
mkdir -p "$runtime/lib" "$runtime/libexec" "$runtime/bin"

carry() {
  source=$(command -v "$1") || { echo "it has no $1" >&2; exit 1; }
  cp -L "$source" "$runtime/libexec/$1"
  start=
  for library in $(ldd "$source" 2>/dev/null | grep -o '/[^ ]*'); do
    name=${library##*/}
    cp -L "$library" "$runtime/lib/$name"
    case $name in ld-*) start="$runtime/lib/$name --library-path $runtime/lib" ;; esac
  done
  printf '#!/bin/sh\nexec %s %s "$@"\n' "$start" "$runtime/libexec/$1" >"$2"
  chmod 755 "$2"
  "$2" --version >/dev/null
}

for program in git rg bash mkfifo; do carry "$program" "$runtime/bin/$program"; done
# Not for commands: started this way, Node cannot start copies of itself.
carry node "$runtime/node"

cp -R /warrant-shipped/etc "$runtime/"
[ ! -d /warrant-shipped/browser ] || cp -R /warrant-shipped/browser "$runtime/"

# Last, since it marks the volume as complete.
cp /warrant-shipped/guest.cjs "$runtime/guest.draft"
chmod -R a+rX "$runtime"
mv "$runtime/guest.draft" "$runtime/guest.cjs"
