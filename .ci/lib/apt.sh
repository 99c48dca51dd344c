# Sourced by the steps that need Debian packages.

# Installs those of the given packages that are missing.
need_packages() {
    local package missing=() sudo=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    # Steps run side by side, and a second apt would fail instead of waiting.
    local lock=${TMPDIR:-/tmp}/tickwork-apt.lock
    flock "$lock" "${sudo[@]}" apt-get update -qq
    flock "$lock" "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}" >/dev/null
}
