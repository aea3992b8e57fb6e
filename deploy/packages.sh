# shellcheck shell=bash
# Sourced by the run scripts: installs the Debian packages that are missing.

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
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
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

# install_package_lists FILE...: one package a line, and # starts a comment.
install_package_lists() {
    local packages
    mapfile -t packages < <(grep -hEv '^(#|$)' "$@")
    install_packages "${packages[@]}"
}
