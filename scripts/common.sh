# shellcheck shell=bash
# What the scripts share: installing packages and building. All of it talks on standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_packages() {
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *" installed" ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. If the next step fails, install your system's" \
            "equivalents of: ${missing[*]}" >&2
        return 0
    fi
    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

install_build_packages() {
    install_packages gcc libc6-dev make cmake pkg-config ocl-icd-opencl-dev libgmp-dev \
        libconfig-dev libjansson-dev nettle-dev zlib1g-dev "$@"
}

install_test_packages() {
    install_build_packages pocl-opencl-icd oclgrind clang libcmocka-dev libfftw3-dev \
        locales python3-pytest gmp-ecm "$@"
}

# build FOLDER [CMAKE OPTIONS]
build() {
    local folder=$root/$1
    shift
    cmake -S "$root" -B "$folder" "$@" >/dev/null
    cmake --build "$folder" --parallel "$(nproc)" >/dev/null
}

# The tests make some hundred thousand small files, which is far quicker in memory.
keep_scratch_in_memory() {
    [[ -z ${TMPDIR-} && $(findmnt -no OPTIONS /dev/shm) != *noexec* ]] || return 0
    (($(df --output=avail -k /dev/shm | tail -n 1) > 2000000)) || return 0
    TMPDIR=$(mktemp -d -p /dev/shm)
    export TMPDIR
    trap 'rm -rf "$TMPDIR"' EXIT
}

# run_pytest FOLDER [ARGUMENTS] runs tests/FOLDER, which ctest leaves out, with its kernel cache.
run_pytest() {
    local tests=$root/build-test/tests
    build build-test -DCLLUCAS_TESTS=ON
    CLLUCAS_BUILD=$root/build-test XDG_CACHE_HOME=$tests/cache OCL_ICD_VENDORS=$tests/vendors/ \
        POCL_WORK_GROUP_SPECIALIZATION=0 PYTHONDONTWRITEBYTECODE=1 \
        pytest-3 -q -p no:cacheprovider "$root/tests/$1" "${@:2}"
}
