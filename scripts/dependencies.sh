# shellcheck shell=bash disable=SC2154
# The libraries for the Windows program, built from Debian's source packages. They are kept
# outside the checkout, and built again only when this file changes. Needs common.sh.

dependencies=${XDG_CACHE_HOME:-$HOME/.cache}/cllucas-dependencies
dependencies+=/$(sha256sum "${BASH_SOURCE[0]}" | cut -c 1-12)

# apt, with lists of its own that name the sources of this system's Debian release.
source_apt() {
    apt-get -qq -o Dir::Etc::sourcelist="$dependencies/apt/sources.list" -o Dir::Etc::sourceparts=/dev/null \
        -o Dir::State::lists="$dependencies/apt/lists" -o Dir::Cache="$dependencies/apt" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

list_sources() {
    [[ ! -e $dependencies/apt/listed ]] || return 0
    mkdir -p "$dependencies/apt/lists/partial"
    # shellcheck disable=SC2016 # apt fills these in
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Identifier: Packages' 'Component: main' |
        grep " $(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) " |
        sort -u >"$dependencies/apt/sources.list"
    source_apt update
    touch "$dependencies/apt/listed"
}

configure_static() {
    ./configure --host=x86_64-w64-mingw32 --prefix="$dependencies" --disable-shared --enable-static "$@"
}

build_gmp() {
    mkdir -p doc && echo 'all install:' >doc/Makefile.in # Debian leaves the manual out
    configure_static --enable-fat CC_FOR_BUILD=gcc
    make install
}

build_nettle() {
    configure_static --libdir="$dependencies/lib" --disable-public-key --disable-documentation
    make install-here
}

build_jansson() {
    autoreconf -i
    configure_static
    make -C src install
    make install-pkgconfigDATA
}

build_libconfig() {
    autoreconf -i
    configure_static --disable-cxx
    make -C lib install
}

build_cmocka() {
    cmake -B built --toolchain "$root/cmake/mingw.cmake" -DCMAKE_INSTALL_PREFIX="$dependencies" \
        -DWITH_EXAMPLES=OFF -DPICKY_DEVELOPER=OFF -DCMAKE_SHARED_LINKER_FLAGS=-static
    make -C built install
}

# Leaves each package in $dependencies, with its version and licence in licences/.
build_dependencies() {
    local package
    for package in "$@"; do
        [[ ! -e $dependencies/licences/$package.txt ]] || continue
        install_packages dpkg-dev autoconf automake libtool m4
        echo "Building $package for Windows; the log is $dependencies/$package.log" >&2
        list_sources
        rm -rf "$dependencies/source" && mkdir -p "$dependencies/source" "$dependencies/licences"
        (
            cd "$dependencies/source" || exit
            source_apt source "$package"
            cd ./*/ || exit
            MAKEFLAGS=-j$(nproc) "build_$package"
            { head -n 1 debian/changelog && cat debian/copyright; } >../licence
        ) >"$dependencies/$package.log" 2>&1
        mv "$dependencies/source/licence" "$dependencies/licences/$package.txt"
        rm -rf "$dependencies/source"
    done
}

# configure_for_windows FOLDER [CMAKE OPTIONS]; after it, `build FOLDER` builds for Windows.
configure_for_windows() {
    install_build_packages gcc-mingw-w64-x86-64-posix libz-mingw-w64-dev
    build_dependencies gmp nettle jansson libconfig cmocka
    cmake -S "$root" -B "$root/$1" "${@:2}" --no-warn-unused-cli \
        --toolchain "$root/cmake/mingw.cmake" -DCMAKE_PREFIX_PATH="$dependencies" >/dev/null
}
