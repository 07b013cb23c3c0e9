#!/usr/bin/env bash
# set-up.sh FOLDER: a Wine prefix with Node and git for Windows, about 2 GB. Needs Debian 12 and micromamba.
# Each step is skipped once done.
set -euo pipefail
mkdir -p "$1" && cd "$1"
export WINEPREFIX="$PWD/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
drive="$WINEPREFIX/drive_c"

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
  echo "Install these first: apt-get install --no-install-recommends wine64 wine gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev make dpkg-dev" >&2
  exit 2
fi

if [ ! -e "$drive/windows/system32/bcryptprimitives.dll" ]; then
  wineboot -i && wine winecfg -v win10
  # esbuild's runtime asks this library for random bytes, and Wine 8 lacks it.
  x86_64-w64-mingw32-gcc -shared -x c - -o "$drive/windows/system32/bcryptprimitives.dll" -ladvapi32 <<'END'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }
END
fi

if [ ! -e "$drive/nodejs/node.exe" ]; then
  micromamba create -q -y -p "$PWD/node" -c conda-forge --platform win-64 nodejs=22
  cp -r node "$drive/nodejs"
fi

# Debian's source, built without the shell that Git for Windows brings.
if [ ! -e "$drive/git/git.exe" ]; then
  rm -rf source && mkdir -p source/lists/partial source/sources && cd source
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >sources/debian.sources
  apt=(-qq -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$PWD/sources" -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  apt-get "${apt[@]}" update && apt-get "${apt[@]}" source git
  cd git-*/
  grep -rlE --include='*.[ch]' 'NTSecAPI\.h|Psapi\.h|tlHelp32\.h' . | xargs sed -i -E 's/NTSecAPI\.h|Psapi\.h|tlHelp32\.h/\L&/'
  make -s -j"$(nproc)" git.exe uname_S=MINGW uname_R=2.0 MSYSTEM=MINGW64 CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar \
    RC="x86_64-w64-mingw32-windres -O coff" CFLAGS="-O0 -w" NO_CURL=1 NO_OPENSSL=1 NO_EXPAT=1 NO_GETTEXT=1 NO_ICONV=1 \
    NEEDS_LIBICONV= USE_LIBPCRE= USE_GETTEXT_SCHEME= NO_TCLTK=1 NO_PERL=1 USE_NED_ALLOCATOR= LDFLAGS=-static prefix=/mingw64
  install -D git.exe "$drive/git/git.exe"
  cd ../.. && rm -rf source
fi
