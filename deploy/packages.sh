# shellcheck shell=bash
# Sourced by the run scripts: installs the Debian packages that are missing.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
    local output status=0
    output=$("$@" 2>&1) || status=$?
    ((status == 0)) || echo "$output" >&2
    return $status
}

# require_release DEBIAN UBUNTU [FILE]: the oldest releases that will do. Their offshoots may try.
require_release() {
    local ID VERSION_ID PRETTY_NAME oldest=0 release=${3:-/etc/os-release}
    [[ ! -f $release ]] || eval "$(grep -E '^(ID|VERSION_ID|PRETTY_NAME)=' "$release")"
    case ${ID:-} in
    debian) oldest=$1 ;;
    ubuntu) oldest=$2 ;;
    esac
    # Debian's next release has no number yet.
    command -v apt-get >/dev/null && dpkg --compare-versions "${VERSION_ID:-$oldest}" ge "$oldest" &&
        return
    echo "$0 needs Debian $1 or Ubuntu $2, or later; this is ${PRETTY_NAME:-$(uname)}" >&2
    exit 2
}

# install_packages PACKAGE...
install_packages() {
    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    quietly as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null
}

# install_package_lists FILE...: one package a line, and # starts a comment.
install_package_lists() {
    local packages
    mapfile -t packages < <(grep -hEv '^(#|$)' "$@")
    install_packages "${packages[@]}"
}
